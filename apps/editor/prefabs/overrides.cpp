#include "prefabs/overrides.hpp"

#include <QApplication>
#include <QDir>
#include <QFileInfo>
#include <QStringList>
#include <algorithm>
#include <array>
#include <diorama/refactor.hpp>
#include <set>
#include <string_view>
#include <utility>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "stage/computed_fields.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "stage/side_effects.hpp"

namespace diorama::editor {
namespace {

/// The fields of an instance that are laid over those of its prefab. The rest only place it.
constexpr auto kFieldsOverRoot = std::to_array<std::string_view>(
    {"args", "mesh", "light", "camera", "make", "material", "materials", "components", "tags"});

/// Whether an override is merged into the value below it key by key.
bool mergesByKey(const Value& value) {
  return !value.members().empty() && !value.members().front().first.starts_with('$');
}

std::string partAddress(const std::string& instance, const std::string& key) {
  return instance == kRootAddress ? key : instance + "/" + key;
}

struct OverrideWalk {
  const World& world;
  std::set<std::string> staleKeys;
  std::vector<Override> found{};

  void addField(Override::Kind kind, const std::string& address, const std::string& field,
                const Value& value) {
    if (!mergesByKey(value)) return found.push_back({kind, address, field, value});
    for (const auto& [key, member] : value.members()) addField(kind, address, innerField(field, key), member);
  }

  void addChildren(const std::string& address, const Value& children) {
    Value keys;
    for (const auto& [key, child] : children.members()) keys.push(key);
    if (keys.size() > 0) found.push_back({Override::Kind::Added, address, "children", keys});
  }

  /// `path` leads from the holder to these overrides.
  void addParts(const std::string& instance, const std::string& path, const Value& overrides) {
    for (const auto& [key, fields] : overrides.members()) {
      const std::string address = partAddress(instance, key);
      const std::string place = innerField(path, key);
      if (staleKeys.contains(key) && !world.find(address)) {
        found.push_back({Override::Kind::Stale, address, place, fields});
        continue;
      }
      for (const auto& [field, value] : fields.members()) {
        if (field != "children" && field != "overrides")
          addField(Override::Kind::Field, address, field, value);
      }
      addChildren(address, fields["children"]);
      addParts(address, place + ".overrides", fields["overrides"]);
    }
  }
};

/// "" for a file that is no variant of a scene.
std::string baseOfFile(const Stage& stage, const std::string& path) {
  const Value file = stage.workspace()
                         .text(path)
                         .and_then([](const std::string& text) { return Value::parse(text); })
                         .value_or(Value());
  const std::string& base = file["root"]["prefab"].asString();
  if (base.empty()) return "";
  return locateFile(stage.workspace(),
                    absolutePath(QFileInfo(qt(path)).dir().filePath(qt(base)).toStdString()));
}

/// Sets whole what the part's override lacks, and goes into what it has, so that the rest of that stays.
void mergingEdits(const Stage& stage, const std::string& address, const std::string& field,
                  const Value& value, std::vector<Edit>& edits) {
  const std::vector<Assignment> places = stage.world().why(stage.world().find(address), field);
  if (!mergesByKey(value) || places.empty() || places[0].where.file != stage.path())
    return edits.push_back(Edit::set(address, field, value));
  for (const auto& [key, member] : value.members())
    mergingEdits(stage, address, innerField(field, key), member, edits);
}

void overridingEdits(const Stage& stage, const std::string& address, const Value& fields,
                     std::vector<Edit>& edits) {
  for (const auto& [key, child] : fields["children"].members())
    edits.push_back(Edit::add(key, child, address));
  for (const auto& [key, inner] : fields["overrides"].members())
    overridingEdits(stage, partAddress(address, key), inner, edits);
  for (const auto& [field, value] : fields.members()) {
    if (field != "children" && field != "overrides" && field != "removed")
      mergingEdits(stage, address, field, value, edits);
  }
  // A removed part takes no more edits.
  if (const Value* removed = fields.find("removed")) edits.push_back(Edit::set(address, "removed", *removed));
}

/// A line for each value of the scene's own file that these edits would replace by another.
QStringList overwrittenValues(const Stage& stage, const std::vector<Edit>& edits) {
  QStringList lines;
  for (const Edit& edit : edits) {
    if (edit.op != Edit::Op::Set) continue;
    const std::vector<Assignment> places = stage.world().why(stage.world().find(edit.address), edit.field);
    if (places.empty() || places[0].where.file != stage.path() || places[0].value == edit.value) continue;
    lines << QString("%1, %2: %3 becomes %4")
                 .arg(qt(edit.address), qt(edit.field), qt(places[0].value.text()).left(60),
                      qt(edit.value.text()).left(60));
  }
  return lines;
}

}  // namespace

NodeId overrideHolder(const World& world, NodeId node) {
  NodeId holder = node.instance();
  if (!holder || world.origin(holder) == Origin::Part) holder = rootOf(world);
  const Source source = world.source(holder);
  return holder && world.origin(holder) == Origin::File &&
                 (source == Source::Prefab || source == Source::Model)
             ? holder
             : NodeId{};
}

std::vector<Override> listOverrides(const Stage& stage, const WrittenNodes& written, NodeId holder,
                                    const Diagnostics& problems) {
  const World& world = stage.world();
  const std::string address = world.address(holder);
  const Value node = written.of(holder);
  OverrideWalk walk{world, {}};
  for (const Diagnostic& problem : problems) {
    if (problem.code == "unresolved-override") walk.staleKeys.insert(written.keyAt(holder, problem.where));
  }
  for (const auto& [field, value] : node.members()) {
    if (std::ranges::count(kFieldsOverRoot, field) > 0 && value != Value::Object{})
      walk.addField(Override::Kind::Field, address, field, value);
  }
  if (holder == rootOf(world)) {
    Value own;
    for (const NodeId child : world.children(holder)) {
      if (world.origin(child) == Origin::File) own.editMembers().emplace_back(world.name(child), Value());
    }
    walk.addChildren(address, own);
    if (const Value settings = stage.scene().settings(); settings["env"].size() > 0)
      walk.addField(Override::Kind::Setting, "/", "env", settings["env"]);
  } else {
    walk.addChildren(address, node["children"]);
  }
  walk.addParts(address, "overrides", node["overrides"]);
  return std::move(walk.found);
}

std::vector<std::string> prefabsFor(const Stage& stage, NodeId holder, const Override& override) {
  if (override.kind == Override::Kind::Setting || override.kind == Override::Kind::Stale) return {};
  const World& world = stage.world();
  // The nodes that the address passes through, from the holder to the part.
  std::vector<NodeId> way{holder};
  const QString address = qt(override.address);
  for (int last = 0; last <= address.count('/'); ++last) {
    const NodeId node = world.find(address.section('/', 0, last).toStdString());
    if (node != holder) way.push_back(node);
  }
  std::vector<std::string> files;
  for (std::size_t i = 0; i < std::max<std::size_t>(way.size() - 1, 1); ++i) {
    if (world.source(way[i]) != Source::Prefab) break;
    // The bases behind the file that defines the next node do not have that node.
    const std::string definer = i + 1 < way.size() && way[i + 1] ? world.location(way[i + 1]).file : "";
    for (std::string file = prefabOf(stage, way[i]);
         file.ends_with(".json") && std::ranges::count(files, file) == 0; file = baseOfFile(stage, file)) {
      files.push_back(file);
      if (!definer.empty() && samePath(file, definer)) break;
    }
  }
  return files;
}

void revertOverrides(Stage& stage, NodeId holder, const std::vector<Override>& overrides) {
  const World& world = stage.world();
  std::vector<Edit> edits;
  std::vector<NodeId> doomed;
  // Removed parts come back first, so that the nodes which were added under them can be reached.
  for (const Override& each : overrides) {
    if (each.field == "removed" && each.value.asBool()) {
      edits.insert(edits.begin(), Edit::unset(each.address, each.field));
    } else if (each.kind == Override::Kind::Added) {
      for (const Value& key : each.value.items()) {
        edits.push_back(Edit::remove(key.asString()));
        if (const NodeId node = world.find(key.asString())) doomed.push_back(node);
      }
    }
  }
  // An argument may decide which parts there are, so the instance's own fields go last.
  for (auto each = overrides.rbegin(); each != overrides.rend(); ++each) {
    if (each->kind == Override::Kind::Added || (each->field == "removed" && each->value.asBool())) continue;
    edits.push_back(Edit::unset(each->kind == Override::Kind::Stale ? world.address(holder) : each->address,
                                each->field));
  }
  if (edits.empty() || !agreesDespiteLock(world, lockAround(world, doomed), "Revert")) return;
  const Override& first = overrides.front();
  stage.edit(overrides.size() > 1                  ? "Revert the overrides of " + world.address(holder)
             : first.kind == Override::Kind::Stale ? "Delete the override of " + first.address
                                                   : "Revert " + first.field + " of " + first.address,
             edits, Reach::EveryChoice);
}

void retargetOverride(Stage& stage, NodeId holder, const Override& stale, NodeId part) {
  const World& world = stage.world();
  if (world.origin(part) != Origin::Part || overrideHolder(world, part) != holder) {
    return stage.notice(qt(world.address(part) + " is no part of " + world.address(holder) +
                           ", so the override stays as it is."));
  }
  std::vector<Edit> edits{Edit::unset(world.address(holder), stale.field)};
  overridingEdits(stage, world.address(part), stale.value, edits);
  if (const QStringList lost = overwrittenValues(stage, edits);
      !lost.isEmpty() &&
      ask(QApplication::activeWindow(), qt(world.address(part)) + " overrides the same fields already.",
          firstLines(lost), {"Replace", "Cancel"}, 1) != 0) {
    return;
  }
  stage.edit("Retarget " + stale.address + " to " + world.address(part), edits, Reach::EveryChoice);
}

}  // namespace diorama::editor
