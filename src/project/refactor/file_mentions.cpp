#include "project/refactor/file_mentions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "assets/gltf/file.hpp"
#include "assets/gltf/uri.hpp"
#include "assets/material_files.hpp"
#include "assets/project/guids.hpp"
#include "assets/project/lua_strings.hpp"
#include "assets/project/moved_files.hpp"
#include "core/paths.hpp"
#include "core/percent_encoding.hpp"
#include "core/scanner.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "document/encoding.hpp"
#include "document/format/field_table.hpp"
#include "edit/save/file_transaction.hpp"

namespace diorama {
namespace {

/// Finds the strings at the given key paths, in which an array adds no segment.
class PathScan {
 public:
  PathScan(std::string_view json, std::vector<FieldPath> wanted)
      : scanner_(json, json.starts_with("\xEF\xBB\xBF") ? 3 : 0), wanted_(std::move(wanted)) {}

  /// Returns the paths found; nothing if the text does not parse.
  std::optional<std::vector<PathMention>> run() {
    if (!scanner_.attempt([&] { value(false); })) return std::nullopt;
    return std::move(found_);
  }

 private:
  void value(bool inArray) {
    const bool onTheWay = std::ranges::any_of(wanted_, [&](const FieldPath& path) {
      return path.size() >= at_.size() && std::equal(at_.begin(), at_.end(), path.begin());
    });
    const char first = onTheWay ? scanner_.peek() : '\0';
    if (first == '{') {
      scanner_.members([&](std::string_view key, std::size_t /*at*/) {
        at_.emplace_back(key);
        value(false);
        at_.pop_back();
      });
    } else if (first == '[' && !inArray && !at_.empty()) {
      scanner_.items([&] { value(true); });
    } else if (first == '"' && std::ranges::count(wanted_, at_) > 0) {
      std::string scratch;
      const std::size_t begin = scanner_.offset();
      std::string text(scanner_.string(scratch));
      found_.push_back({begin, scanner_.offset(), std::move(text), {}});
    } else {
      scanner_.skip();
    }
  }

  Scanner scanner_;
  std::vector<FieldPath> wanted_;
  FieldPath at_;
  std::vector<PathMention> found_;
};

Result<DecodedText> jsonOfFile(const std::string& path, std::string_view bytes) {
  const Result<GltfChunks> chunks = isModelName(path) ? splitGltf(bytes, path) : GltfChunks{bytes};
  if (!chunks) return fail(chunks.error());
  if (chunks->isGlb) return DecodedText{std::string(chunks->json)};
  return decodeText(std::string(chunks->json), path);
}

std::vector<FieldPath> pathKeysOfMaterial() {
  std::vector<FieldPath> keys;
  for (const FieldSpec& field : materialFieldTable()) {
    if (field.file) keys.push_back({std::string(field.name.key)});
  }
  return keys;
}

std::optional<std::vector<PathMention>> mentionsIn(const std::string& path, std::string_view json) {
  if (fileNameOf(path) == kProjectFileName) return PathScan(json, {{"plugins"}}).run();
  if (!isModelName(path)) return PathScan(json, pathKeysOfMaterial()).run();
  auto mentions = PathScan(json, {FieldPath{"buffers", "uri"}, FieldPath{"images", "uri"}}).run();
  if (!mentions) return mentions;
  std::erase_if(*mentions, [](const PathMention& mention) { return !uriScheme(mention.path).empty(); });
  for (PathMention& mention : *mentions) mention.path = pathInUri(mention.path);
  return mentions;
}

/// `certain` says that it is a model, a material file or a project file, and not just any JSON.
MentioningFile readMentions(const ProjectDraft& draft, const std::string& path, bool certain) {
  const Result<std::string> bytes = draft.files().read(path);
  const Result<DecodedText> json =
      bytes.and_then([&](const std::string& read) { return jsonOfFile(path, read); });
  auto mentions = json ? mentionsIn(path, json->text) : std::nullopt;
  if (!mentions) {
    if (!certain || (!bytes && !isOnDisk(path))) return {path, {}, {}};
    const Result<Value> parsed =
        json.and_then([&](const DecodedText& text) { return parseJsonFile(text.text, path); });
    return {path, {}, parsed ? Diagnostics{} : placedIn(path, parsed.error())};
  }
  // Any JSON file may have such keys; in a material they lead to files.
  std::erase_if(*mentions, [&](const PathMention& mention) {
    return mention.path.empty() ||
           (!certain &&
            isMissing(draft.library().assets().followedFiles().read(pathBeside(path, mention.path))));
  });
  for (PathMention& mention : *mentions)
    mention.where = bytes->starts_with("glTF") ? Location{path} : locationIn(path, json->text, mention.begin);
  return {path, std::move(*mentions), {}};
}

/// The models and material files that the scenes name, by their identities.
std::map<std::string, std::string> modelsAndMaterials(const ProjectDraft& draft,
                                                      std::span<SourceFile* const> scenes) {
  std::set<std::string> paths;
  std::set<std::string> bases;
  const auto takeBase = [&](const Fields& fields) {
    forFieldsAndMaterials(fields, [&](const Fields& each, std::string_view /*material*/) {
      if (const FileField* base = materialFileOf(each)) bases.insert(base->path);
    });
  };
  for (const SourceFile* scene : scenes) {
    for (const auto& entry : scene->uses[0]) paths.insert(entry.second.file->path);
    for (const Override& override : scene->document->file().choiceOverrides) takeBase(*override.fields);
    for (const DefId def : scene->document->nodesWith(Traits::kRare)) {
      const Fields& node = *(*scene->document)[def].fields;
      takeBase(node);
      if (!node.instance) continue;
      for (const Override& override : node.instance->overrides) takeBase(*override.fields);
    }
  }
  for (const std::string& base : bases) {
    for (const MaterialFile& file : materialFileChain(draft.library().assets().moves(), base))
      paths.insert(file.path);
  }
  std::map<std::string, std::string> files;
  for (const std::string& path : paths) {
    if (packRootOf(path).empty()) files.emplace(draft.files().identity(path), path);
  }
  return files;
}

std::string pathAsUri(std::string_view path) { return percentEncoded(path, "-._~/"); }

void putLength(std::string& bytes, std::size_t at, std::size_t length) {
  for (std::size_t i = 0; i < 4; ++i) bytes[at + i] = static_cast<char>(length >> (8 * i));
}

/// A GLB with another JSON chunk.
std::string withJsonChunk(const std::string& glb, std::size_t oldSize, std::string json) {
  constexpr std::size_t kFileLengthAt = 8, kChunkLengthAt = 12, kJsonAt = 20;
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  json.resize(padded(json.size()), ' ');
  std::string bytes = glb;
  bytes.replace(kJsonAt, padded(oldSize), json);
  putLength(bytes, kFileLengthAt, bytes.size());
  putLength(bytes, kChunkLengthAt, json.size());
  return bytes;
}

}  // namespace

std::vector<MentioningFile> mentioningFiles(const ProjectDraft& draft) {
  std::map<std::string, std::string> named = modelsAndMaterials(draft, draft.scenes());
  std::vector<MentioningFile> files;
  for (const std::string& path : draft.listing()) {
    if (!isModelName(path) && (!hasExtension(path, ".json") || draft.library().find(path) != nullptr))
      continue;
    const bool isNamed = named.erase(draft.files().identity(path)) > 0;
    files.push_back(
        readMentions(draft, path, isNamed || isModelName(path) || fileNameOf(path) == kProjectFileName));
  }
  for (const auto& [identity, path] : named) files.push_back(readMentions(draft, path, true));
  return files;
}

std::vector<MentioningFile> mentioningFilesOf(const ProjectDraft& draft,
                                              std::span<SourceFile* const> scenes) {
  std::vector<MentioningFile> files;
  for (const auto& [identity, path] : modelsAndMaterials(draft, scenes))
    files.push_back(readMentions(draft, path, true));
  return files;
}

bool mayName(const MentioningFile& file, const std::string& target) {
  if (isModelName(target) || hasExtension(target, ".lua") || hasExtension(target, ".pack")) return false;
  return !hasExtension(target, isModelName(file.path) ? ".json" : ".scene.json");
}

Result<std::string> withMentions(const ProjectDraft& draft, const MentioningFile& file,
                                 std::span<const std::string> paths) {
  return draft.files().read(file.path).map([&](const std::string& bytes) {
    const DecodedText old = jsonOfFile(file.path, bytes).value_or(DecodedText{});
    std::string json = old.text;
    for (std::size_t i = paths.size(); i-- > 0;) {
      const PathMention& mention = file.mentions[i];
      if (paths[i] == mention.path) continue;
      json.replace(mention.begin, mention.end - mention.begin,
                   quote(isModelName(file.path) ? pathAsUri(paths[i]) : paths[i]));
    }
    return bytes.starts_with("glTF") ? withJsonChunk(bytes, old.text.size(), std::move(json))
                                     : encodeText(std::move(json), old.encoding);
  });
}

std::vector<ScriptString> scriptStrings(const ProjectDraft& draft) {
  std::vector<ScriptString> strings;
  for (const std::string& path : draft.listing()) {
    const std::string source = hasExtension(path, ".lua") ? draft.files().read(path).value_or("") : "";
    TextPosition position;
    std::size_t counted = 0;
    std::size_t from = 0;
    for (std::string& text : luaStrings(source)) {
      // One that is written with escapes is not found, and gets the place of the one before it.
      const std::size_t at = std::min(source.find(text + '"', from), source.find(text + '\'', from));
      if (at != std::string::npos) {
        position.advance(std::string_view(source).substr(counted, at - counted));
        counted = at;
        from = at + text.size();
      }
      if (!text.empty()) strings.push_back({std::move(text), {path, position.line, position.column}});
    }
    for (const std::string_view name : luaOverrideNames(source)) {
      const auto offset = static_cast<std::size_t>(name.data() - source.data());
      strings.push_back({std::string(name), locationIn(path, source, offset)});
    }
  }
  return strings;
}

std::vector<ScriptString> scriptFieldNames(const ProjectDraft& draft) {
  std::vector<ScriptString> names;
  for (const std::string& path : draft.listing()) {
    const std::string source = hasExtension(path, ".lua") ? draft.files().read(path).value_or("") : "";
    const std::vector<LuaToken> tokens = luaTokens(source);
    TextPosition position;
    std::size_t counted = 0;
    for (std::size_t i = 1; i < tokens.size(); ++i) {
      const bool isKey = (tokens[i - 1].is("{") || tokens[i - 1].is(",") || tokens[i - 1].is(";")) &&
                         i + 1 < tokens.size() && tokens[i + 1].is("=");
      if (tokens[i].kind != LuaToken::Kind::Word || (!isKey && !tokens[i - 1].is("."))) continue;
      position.advance(std::string_view(source).substr(counted, tokens[i].offset - counted));
      counted = tokens[i].offset;
      names.push_back({tokens[i].text, {path, position.line, position.column}});
    }
  }
  return names;
}

}  // namespace diorama
