#include <fmt/format.h>

#include <algorithm>

#include "godot/resources/scripts.hpp"
#include "godot/scenes/describe.hpp"
#include "godot/scenes/difference.hpp"
#include "godot/scenes/scenes.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// A node or an override of the document.
struct Entry {
  Value fields = Value::Object{};
  std::vector<std::pair<std::string, Entry*>> children{};
  std::vector<std::pair<std::string, Entry*>> overrides{};
  std::unordered_map<std::string, Entry*> overridesByAddress{};
};

class SceneWriter {
 public:
  SceneWriter(Context& context, const File& file, Scene& scene)
      : context_(context), file_(file), scene_(scene), path_(context.outputPath(scene.path, ".scene.json")) {}

  void write() {
    Node& root = scene_.nodes.front();
    entries_[""] = &storage_.emplace_back();
    writeNode(root);

    Value document = Value::Object{{"diorama", 2}};
    const bool inheritsEnvironment =
        root.instanceOf != nullptr && root.instanceOf->environment == scene_.environment;
    if (scene_.environment.size() > 0 && !inheritsEnvironment) document.set("env", scene_.environment);
    if (Value view = chooseView(); !view.isNull()) document.set("camera", std::move(view));
    if (!scripts_.empty()) document.set("scripts", Value::Object(scripts_.begin(), scripts_.end()));
    Value top = valueOf(*entries_[""]);
    Value nodes = top.find("children") != nullptr ? std::move(*top.find("children")) : Value();
    top.erase("children");
    document.set("root", std::move(top));
    if (!nodes.isNull()) document.set("nodes", std::move(nodes));
    context_.addDocument(path_, std::move(document));

    scene_.source = Value::Object{{"prefab", fileAt(path_)}};
    context_.count(root.instanceOf != nullptr ? "inherited scenes, as variants" : "scenes");
    if (file_.connections > 0) context_.leaveOut("scenes with connections of signals", scene_.path);
  }

 private:
  Value valueOf(Entry& entry) {
    Value value = inUsualOrder(std::move(entry.fields));
    Value::Object overrides;
    for (const auto& [address, change] : entry.overrides) {
      if (Value fields = valueOf(*change); fields.size() > 0)
        overrides.emplace_back(address, std::move(fields));
    }
    if (!overrides.empty()) context_.count("overrides", overrides.size());
    if (!overrides.empty()) value.set("overrides", std::move(overrides));
    Value::Object children;
    for (const auto& [key, child] : entry.children) children.emplace_back(key, valueOf(*child));
    if (!children.empty()) value.set("children", std::move(children));
    return value;
  }

  /// The node with this address, or the override of the part that has it.
  Entry& entryAt(const std::string& address) {
    if (const auto own = entries_.find(address); own != entries_.end()) return *own->second;
    // An address that starts with no key of this file is in the base.
    const std::size_t slash = address.find('/');
    const auto instance = entries_.find(address.substr(0, slash));
    Entry& host = instance != entries_.end() ? *instance->second : *entries_[""];
    const std::string inside = instance != entries_.end() ? address.substr(slash + 1) : address;
    Entry*& entry = host.overridesByAddress[inside];
    if (entry == nullptr) entry = host.overrides.emplace_back(inside, &storage_.emplace_back()).second;
    return *entry;
  }

  void define(const std::string& key, const std::string& parent, Value fields, SourceIdentity identity) {
    Entry* entry = &storage_.emplace_back(Entry{std::move(fields)});
    entryAt(parent).children.emplace_back(key, entry);
    entries_[key] = entry;
    context_.result.identities[path_][key] = std::move(identity);
  }

  /// With `piece`, that of one of the node's pieces.
  static SourceIdentity identityOf(const Node& node, const std::string& piece = "") {
    const bool hasId = node.record != nullptr && node.record->id != 0 && node.host == nullptr;
    return {hasId ? std::to_string(node.record->id) + piece : "",
            fmt::format("./{}{}", fmt::join(pathTo(node), "/"), piece)};
  }

  /// The start of the keys of a node's pieces.
  std::string stemOf(const Node& node) const {
    return node.host == nullptr && node.parent != nullptr ? node.address : node.name;
  }

  Outcome inheritedOutcome(const Node& node) const {
    if (node.base == nullptr) return {};
    Outcome outcome = node.base->outcome;
    prefixReferences(outcome.fields, node.prefix);
    if (outcome.shear) outcome.shear->address = joinAddress(node.prefix, outcome.shear->address);
    if (node.replaces.empty()) return outcome;
    for (const char* key : {"mesh", "model", "material", "materials"}) outcome.fields.erase(key);
    return {.fields = std::move(outcome.fields), .script = outcome.script};
  }

  void writeNode(Node& node) {
    const Outcome inherited = inheritedOutcome(node);
    Description description = describeNode(context_, scene_, node, inherited);
    node.outcome = std::move(description.outcome);
    const bool isWhole = node.base == nullptr || !node.replaces.empty();
    Value fields = node.instanceOf != nullptr ? node.instanceOf->source : Value::Object{};
    setAll(fields, isWhole ? withoutDefaults(node.outcome.fields)
                           : overrideFor(node.outcome.fields, inherited.fields));
    if (const Script* script = fields["components"].find(node.outcome.script) != nullptr
                                   ? scriptOf(context_, node.properties["script"])
                                   : nullptr)
      scripts_[script->name] = fileAt(script->path);

    std::string parent = node.parent == nullptr ? "" : boneOf(node).value_or(node.parent->address);
    // The top parts of a scaled model are below a node that Godot does not have.
    if (node.host != nullptr && node.parentFrame != node.parent->frame && !node.isAlias)
      parent = node.address.substr(0, node.address.rfind('/'));
    const bool isAdopted = node.host != nullptr && !node.isAlias && !node.parent->replaces.empty();
    if (isAdopted)
      entryAt(inherited.shear ? inherited.shear->address : node.address).fields.set("parent", parent);
    if (std::optional<Piece>& shear = node.outcome.shear; shear && inherited.shear) {
      layOver(entryAt(shear->address).fields, overrideFor(shear->fields, inherited.shear->fields));
    } else if (shear) {
      shear->address = scene_.keys.take(stemOf(node) + "_shear");
      define(shear->address, parent, shear->fields, identityOf(node, ":shear"));
      parent = shear->address;
      if (node.host != nullptr) fields.set("parent", parent);
    }
    if (node.host == nullptr && node.parent != nullptr) {
      define(node.address, parent, std::move(fields), identityOf(node));
      context_.count(node.instanceOf != nullptr ? "instances" : "other nodes");
    } else {
      layOver(entryAt(node.address).fields, fields);
    }
    if (!node.replaces.empty()) entryAt(node.replaces).fields.set("removed", true);
    for (const auto& [address, change] : description.partChanges) layOver(entryAt(address).fields, change);
    if (description.pieces) writePieces(node, *std::move(description.pieces));
    for (Node* child : node.children) writeNode(*child);
  }

  static std::unordered_map<std::string, Piece> inheritedPieces(const Node& node) {
    std::unordered_map<std::string, Piece> pieces;
    std::string prefix;
    for (const Node* holder = &node; holder->base != nullptr && holder->replaces.empty();
         holder = holder->base) {
      prefix = joinAddress(prefix, holder->prefix);
      if (!holder->base->pieces) continue;
      for (const Piece& piece : *holder->base->pieces)
        pieces.emplace(piece.name, piece).first->second.address = joinAddress(prefix, piece.address);
      break;
    }
    return pieces;
  }

  /// Whether an override can turn one piece into the other. Only transforms and prefabs are sure to.
  static bool canBecome(const Piece& old, const Piece& piece) {
    const auto rest = [](Value fields) {
      for (const char* key : {"position", "eulerAngles", "scale"}) fields.erase(key);
      if (fields.size() == 1) fields.erase("prefab");
      return fields;
    };
    return old.under == piece.under && rest(old.fields) == rest(piece.fields) &&
           old.fields["prefab"].isNull() == piece.fields["prefab"].isNull();
  }

  void writePieces(Node& node, std::vector<Piece> pieces) {
    std::unordered_map<std::string, Piece> inherited = inheritedPieces(node);
    // Added nodes come last, so a path can keep its base's waypoints only if it has the same ones.
    const bool keepsOrder = node.type != "Path3D" || std::ranges::all_of(pieces, [&](const Piece& piece) {
                              return inherited.contains(piece.name);
                            });
    std::unordered_map<std::string, std::string> addresses{{"", node.address}};
    for (Piece& piece : pieces) {
      const auto old = inherited.find(piece.name);
      if (old != inherited.end() && keepsOrder && canBecome(old->second, piece)) {
        piece.address = old->second.address;
        const Value change = overrideFor(piece.fields, old->second.fields);
        if (change.size() > 0) layOver(entryAt(piece.address).fields, change);
        inherited.erase(old);
      } else {
        piece.address = scene_.keys.take(stemOf(node) + "_" + piece.name);
        define(piece.address, addresses.at(piece.under), withoutDefaults(piece.fields),
               identityOf(node, ":" + piece.name));
        if (node.type == "GridMap") context_.count("cells of GridMaps");
        if (node.type == "MultiMeshInstance3D" && piece.fields.find("prefab") != nullptr)
          context_.count("instances of MultiMeshes");
      }
      addresses[piece.name] = piece.address;
    }
    std::set<std::string> gone;
    for (const auto& entry : inherited) gone.insert(entry.second.address);
    for (const std::string& address : gone) entryAt(address).fields.set("removed", true);
    node.pieces = std::move(pieces);
  }

  /// Diorama's view is the file's first active camera node, and never a part. So where Godot's is a later
  /// node, the earlier ones are switched off; and where it is a part, the result is a `camera` block.
  Value chooseView() {
    const Node* camera = scene_.cameraNode;
    if (camera == nullptr) return {};
    for (const Node& other : scene_.nodes) {
      if (&other == camera && camera->host == nullptr) return {};
      if (other.type == "Camera3D" && other.host == nullptr && other.children.empty())
        entryAt(other.address).fields.set("active", false);
    }
    if (camera->host == &scene_.nodes.front() && camera->address.find('/') == std::string::npos) return {};
    const Matrix world = worldOf(*camera);
    const Point ahead = world[3] - glm::normalize(world[2]) * 10.0;
    if (!isUsable(glm::length(ahead)) || glm::length(world[3]) > 1e6) return {};
    return Value::Object{{"position", pointValue(glm::round(world[3] * 1e3) / 1e3)},
                         {"target", pointValue(glm::round(ahead * 1e3) / 1e3)}};
  }

  Context& context_;
  const File& file_;
  Scene& scene_;
  std::string path_;
  std::deque<Entry> storage_;
  /// The nodes that the file defines, by their keys. The root's is "".
  std::unordered_map<std::string, Entry*> entries_;
  std::map<std::string, Value> scripts_;
};

}  // namespace

void writeScene(Context& context, const File& file, Scene& scene) {
  SceneWriter(context, file, scene).write();
}

}  // namespace diorama::godot
