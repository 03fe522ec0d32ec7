#include <fmt/core.h>

#include <diorama/value.hpp>
#include <map>

#include "godot/read/readers.hpp"
#include "godot/read/text_values.hpp"

namespace diorama::godot {
namespace {

constexpr int kOldestTextFormat = 3;
constexpr int kNewestTextFormat = 4;

std::vector<std::string> stringsIn(const Variant& list) {
  std::vector<std::string> strings;
  strings.reserve(list.items.size());
  for (const Variant& item : list.items) strings.push_back(item.text);
  return strings;
}

class TextReader {
 public:
  TextReader(std::string_view text, File& file)
      : file_(file),
        cursor_(text, [this](std::string_view form, const std::string& id) { return find(form, id); }) {}

  void read() {
    const std::optional<TextCursor::Section> header = cursor_.section();
    if (!header || (header->name != "gd_scene" && header->name != "gd_resource"))
      cursor_.refuse(cursor_.atEnd() ? "the file is empty or truncated"
                                     : "this is not a Godot scene or resource");
    const int format = header->attributes["format"].asInteger(kOldestTextFormat);
    if (format < kOldestTextFormat) throw Unreadable{std::string(kFromGodot3), header->line};
    if (format > kNewestTextFormat)
      throw Unreadable{
          fmt::format("this has format {}, which is from a newer Godot than Diorama knows", format),
          header->line};
    file_.uid = uidOf(header->attributes["uid"].text);

    while (!cursor_.atEnd()) {
      if (const std::optional<TextCursor::Section> section = cursor_.section()) {
        open(*section, header->attributes["type"].text);
      } else {
        std::string name = cursor_.propertyName();
        const Variant* value = &file_.values.emplace_back(cursor_.value());
        if (properties_ != nullptr) properties_->own.push_back({std::move(name), value});
      }
    }
    if (header->name == "gd_scene" ? file_.nodes.empty() : file_.main == nullptr)
      cursor_.refuse("the file ends before its content; it is truncated");
    if (const Resource* main = file_.main; main != nullptr && main->type == "PackedScene")
      unbundleScene(main->properties["_bundled"], file_);
  }

 private:
  static std::string idIn(const Variant& attributes) {
    const Variant& id = attributes["id"];
    return id.kind == Variant::Kind::Number ? fmt::format("{}", id.number) : id.text;
  }

  void open(const TextCursor::Section& section, const std::string& mainType) {
    // A resource can be named only after its section, so none contains itself.
    if (open_ != nullptr) internal_[open_->id] = open_;
    open_ = nullptr;
    const Variant& attributes = section.attributes;
    properties_ = nullptr;
    if (section.name == "ext_resource") {
      external_[idIn(attributes)] =
          link(attributes["type"].text, attributes["path"].text, uidOf(attributes["uid"].text), section.line);
    } else if (section.name == "sub_resource" || section.name == "resource") {
      const bool isMain = section.name == "resource";
      Resource& resource = file_.resources.emplace_back(Resource{
          isMain ? mainType : attributes["type"].text, isMain ? "" : idIn(attributes), &file_, section.line});
      (isMain ? file_.main : open_) = &resource;
      properties_ = &resource.properties;
    } else if (section.name == "node") {
      file_.nodes.push_back({.name = attributes["name"].text,
                             .type = attributes["type"].text,
                             .parent = attributes["parent"].text,
                             .instance = attributes["instance"].resource,
                             .isPlaceholder = !attributes["instance_placeholder"].text.empty(),
                             .id = static_cast<std::int64_t>(attributes["unique_id"].asNumber()),
                             .line = section.line,
                             .groups = stringsIn(attributes["groups"]),
                             .nodeProperties = stringsIn(attributes["node_paths"])});
      properties_ = &file_.nodes.back().properties;
    } else if (section.name == "connection") {
      ++file_.connections;
    }
  }

  const Resource* link(const std::string& type, const std::string& path, std::uint64_t uid, int line) {
    return &file_.resources.emplace_back(
        Resource{.type = type, .file = &file_, .line = line, .isLink = true, .path = path, .uid = uid});
  }

  const Resource* find(std::string_view form, const std::string& id) {
    if (form == "Resource") return link("", id, 0, cursor_.line());
    const auto& known = form == "ExtResource" ? external_ : internal_;
    const auto found = known.find(id);
    if (found == known.end())
      cursor_.refuse(fmt::format("no {} above has the id {}", form, Value(id).text()));
    return found->second;
  }

  File& file_;
  TextCursor cursor_;
  std::map<std::string, const Resource*> external_;
  std::map<std::string, const Resource*> internal_;
  /// The sub-resource whose section is being read.
  const Resource* open_ = nullptr;
  Properties* properties_ = nullptr;
};

}  // namespace

void readTextResource(std::string_view text, File& file) { TextReader(text, file).read(); }

void readSettings(std::string_view text, File& file) {
  Resource& settings = file.resources.emplace_back(Resource{.file = &file});
  file.main = &settings;
  TextCursor cursor(text, [&](std::string_view, const std::string& path) {
    return &file.resources.emplace_back(Resource{.file = &file, .isLink = true, .path = path});
  });
  std::string prefix;
  while (!cursor.atEnd()) {
    if (const std::optional<TextCursor::Section> section = cursor.section()) {
      prefix = section->name.substr(0, 200) + "/";
    } else {
      std::string name = prefix + cursor.propertyName();
      settings.properties.own.push_back({std::move(name), &file.values.emplace_back(cursor.value())});
    }
  }
}

}  // namespace diorama::godot
