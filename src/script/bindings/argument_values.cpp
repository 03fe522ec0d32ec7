#include "script/bindings/argument_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/field_path.hpp"
#include "document/format/links.hpp"
#include "script/bindings/lua_values.hpp"
#include "world/arguments.hpp"

namespace diorama::lua {
namespace {

bool holdsFreeText(const Value& value) {
  if (isDollarForm(value)) return false;
  return value.isString() || std::ranges::any_of(value.items(), holdsFreeText) ||
         std::ranges::any_of(value.members(), holdsFreeText, &Value::Member::second);
}

/// Text that a file uses as a path starts beside that file, so a packed script may give it only to the files
/// of its own pack.
void checkStaysInPack(WorldState& world, NodeId instance, SceneId scene, const Value& args,
                      const std::string& script) {
  const std::string_view pack = packRootOf(script);
  if (pack.empty()) return;
  const NodeRef node = instance ? world.find(instance) : sceneScope(world, scene);
  const Template* const source = templateOfNode(world, node);
  const SourceFile* const file = standsForScene(world, node) ? world.fileOf(scene)
                                 : source != nullptr         ? source->file
                                                             : nullptr;
  if (file == nullptr || !file->document || packRootOf(file->document->path()) == pack) return;
  const SharedArguments arguments = argumentsOf(world, node);
  for (const auto& [name, value] : args.members()) {
    const std::optional<std::size_t> index = arguments->signature->indexOf(name);
    if (!index || !holdsFreeText(value)) continue;
    const FieldInfo& field = arguments->signature->parameters[*index].field;
    if (!field.options.choices.empty() || !file->structural.contains(field.name)) continue;
    throw ScriptError(fmt::format(
        "{} may use {} as a path, which a script in a pack cannot choose; give that parameter `choices`, or "
        "the type `asset`",
        fileNameOf(file->path), quote(name)));
  }
}

}  // namespace

Value readArguments(lua_State* L, int index, std::string_view field, NodeId instance, SceneId scene) {
  const World& world = *Sandbox::of(L).call().world;
  const std::string& script = Sandbox::of(L).path();
  const FieldPath path = splitField(field);
  if (std::ranges::any_of(path, [](const std::string& key) { return key.starts_with('$'); }))
    throw ScriptError(fmt::format("{} is a piece of a reference or an asset; set it whole", quote(field)));

  Value value = readData(L, index);
  tidyField(field, value, script);
  checkStaysInPack(world.state(), instance, scene, nestedIn(path, value)["args"], script);

  // An asset that the script read here and writes back stays as it is, even if it lies outside the pack.
  const Value inForce =
      Value::Object{{"args", instance ? world.arguments(instance) : world.sceneArguments(scene)}};
  FieldPath at = path;
  walkForms(value, &at, [&](Value& form) {
    Value* const asset = form.find("$asset");
    if (asset == nullptr || !asset->isString()) return;
    const Value* const held = valueAt(inForce, at);
    const Value* const heldPath = held != nullptr ? held->find("$asset") : nullptr;
    const bool unchanged = heldPath != nullptr && pathFrom(script, heldPath->asString()) == asset->asString();
    *asset = unchanged ? *heldPath : Value(pathBeside(script, asset->asString()));
  });
  return value;
}

}  // namespace diorama::lua
