#include <algorithm>
#include <array>
#include <iostream>
#include <span>

#include "changing.hpp"
#include "console.hpp"
#include "query_lines.hpp"

namespace diorama::cli {
namespace {

struct PatchOps {
  std::vector<Edit> edits;
  std::vector<int> lines;
};

Result<std::string> readStandardInput() {
  std::string text;
  std::array<char, 65536> piece{};
  while (std::cin.read(piece.data(), piece.size()).gcount() > 0) {
    const auto count = static_cast<std::size_t>(std::cin.gcount());
    if (text.size() + count > std::size_t{1} << 30U)
      return fail("limit", "standard input has more than 1 GiB; split the ops");
    text.append(piece.data(), count);
  }
  return text;
}

/// Takes the first line off `rest`. LF, CRLF and a lone CR each end one.
std::string_view takeOpsLine(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  rest.remove_prefix(line.size());
  rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
  return line;
}

Result<PatchOps> readPatchOps(const std::string& path) {
  const Result<std::string> text =
      path == "-" || path == "/dev/stdin" ? readStandardInput() : diskFiles()->read(path);
  if (!text) return fail(text.error());
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF"))
    return fail("syntax", "this file is in UTF-16; save it as UTF-8", {path, 1, 1});
  PatchOps ops;
  Error error;
  std::string_view rest = *text;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = takeOpsLine(rest);
    const std::string_view content = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
    if (content.empty() || content.starts_with("//")) continue;
    if (content.starts_with('[') && ops.edits.empty() && error.diagnostics.empty()) {
      return fail("syntax", "this is a JSON array; write one op on each line, as `jq -c '.[]'` does",
                  {path, number, 1});
    }
    Result<Edit> edit = Value::parse(line).and_then(Edit::fromJson);
    if (edit) {
      ops.edits.push_back(std::move(*edit));
      ops.lines.push_back(number);
      continue;
    }
    Diagnostic& problem = error.diagnostics.emplace_back(edit.error().first());
    problem.where = {path, number, std::max(problem.where.column, 1)};
  }
  if (!error.diagnostics.empty()) return fail(std::move(error));
  return ops;
}

/// `path` is that of the ops.
Result<> makeEdits(const Scene& scene, const PatchOps& ops, const std::string& path) {
  Diagnostics warnings;
  const auto note = [&](const Edited& edited, std::size_t index) {
    for (const Diagnostic& warning : edited.warnings) {
      // The scene's lines, as the ops before left them, are in no file.
      Location& where = warnings.emplace_back(warning).where;
      if (where.file == scene.path()) where = {path, ops.lines[index], 1};
    }
  };
  const auto failure = [&](Error error, std::size_t index) {
    for (Diagnostic& problem : error.diagnostics) problem.where = {path, ops.lines[index], 1};
    return fail(std::move(error));
  };
  // Up to the last `undo` or `redo`, each op must be an undo step of its own.
  const auto travels = [](const Edit& edit) {
    return edit.op == Edit::Op::Undo || edit.op == Edit::Op::Redo;
  };
  const std::size_t single = ops.edits.rend() - std::find_if(ops.edits.rbegin(), ops.edits.rend(), travels);
  for (std::size_t i = 0; i < single; ++i) {
    const Result<Edited> edited = scene.edit(ops.edits[i]);
    if (!edited) return failure(edited.error(), i);
    note(*edited, i);
  }
  std::size_t failed = 0;
  const auto rest = scene.editAll(std::span(ops.edits).subspan(single), {}, &failed);
  if (!rest) return failure(rest.error(), single + failed);
  for (std::size_t i = 0; i < rest->size(); ++i) note((*rest)[i], single + i);
  report(warnings);
  return {};
}

Result<> runPatch(const Arguments& arguments) {
  const std::string path = arguments.text("OPS");
  const Result<PatchOps> ops = readPatchOps(path);
  if (!ops) return fail(ops.error());
  // A failure is not saved, which makes the patch all or none.
  const auto change = [&](const Scene& scene) { return makeEdits(scene, *ops, path); };
  return changeScene(arguments, change).map([&](const OpenScene& opened) {
    if (arguments.has("--query")) printQueryLines(opened.world);
  });
}

const Registration kPatchCommand({
    .name = "patch",
    .group = Group::Change,
    .summary = "Run many edits, all or none, and save",
    .details =
        R"(Each line is an op, such as {"op": "set", "address": "lamp1/arm", "field": "scale", "value": 2}. )"
        "The ops are set, unset, add, remove, duplicate, move, rename, replace, paste, undo and redo. With "
        R"("file", a path from the scene's folder, an op edits that prefab.)",
    .opens = Opens::ForEdit,
    .arguments = {kSceneArgument, {"OPS", "A .jsonl file with one op a line; - reads standard input"}},
    .options = {{"--query", "Print the live world afterwards, as query does"}},
    .examples = {{"patch town.scene.json ops.jsonl", "Make the edits; if one fails, no file changes"}},
    .run = runPatch,
});

}  // namespace
}  // namespace diorama::cli
