#include "changing.hpp"

namespace diorama::cli {
namespace {

Result<> runExpose(const Arguments& arguments) {
  return refactorScene(arguments, [&](Scene scene, const RefactorOptions& options) {
    return exposeField(scene, arguments.text("ADDRESS"), arguments.text("FIELD"), arguments.text("NAME"),
                       options);
  });
}

const Registration kExposeCommand({
    .name = "expose",
    .group = Group::Change,
    .summary = "Turn a value into a parameter that each instance can set",
    .details =
        "The value in force becomes the default, with the field's type and range, so the world stays the "
        "same. If the file has a parameter of that name and value, the field joins it.",
    .opens = Opens::ForEdit,
    .loads = Loads::OneByOne,
    .arguments = {kSceneArgument,
                  {"ADDRESS", "A node, a part of an instance, or __root"},
                  {"FIELD", "A dotted field, such as material.color, mesh.size.1 or args.paint"},
                  {"NAME", "The parameter's name"}},
    .options = {kDryRunOption, kSkipUnreadableOption},
    .examples = {{"expose lamp.scene.json bulb material.color tint",
                  "Each lamp can now have its own colour"}},
    .run = runExpose,
});

}  // namespace
}  // namespace diorama::cli
