#include "panels/row_marks.hpp"

#include <QDir>
#include <QFileInfo>
#include <algorithm>
#include <diorama/format.hpp>
#include <string>
#include <vector>

#include "base/convert.hpp"
#include "prefabs/overrides.hpp"

namespace diorama::editor {
namespace {

/// The dotted names of the built-in fields that name a file in this definition.
void findPathFields(const std::vector<BuiltInField>& fields, const Value& definition,
                    std::vector<std::string>& found) {
  for (const BuiltInField& field : fields) {
    const Value& value = definition[field.name.substr(field.name.rfind('.') + 1)];
    if (!field.filePatterns.empty() && !value.asString().empty()) found.push_back(field.name);
    if (value.isObject()) findPathFields(field.members, value, found);
  }
}

}  // namespace

void RowMarks::paused() {
  settled_ = true;
  facts_.clear();
  aboveOverrides_.clear();
  written_.reset();
  problems_.reset();
}

const RowFacts& RowMarks::factsOf(NodeId node) {
  const auto [entry, isNew] = facts_.try_emplace(node);
  RowFacts& facts = entry->second;
  if (!isNew || !settled_) return facts;
  const World& world = stage_.world();
  const std::vector<std::string> fields = world.overridden(node);
  facts.inheritsOverrides = !fields.empty() && std::ranges::none_of(fields, [&](const std::string& field) {
    const std::vector<Assignment> places = world.why(node, field);
    return places.empty() || places[0].where.file == stage_.path();
  });
  if (const NodeId holder = overrideHolder(world, node))
    facts.changedBelow = aboveOverrides(holder).contains(node);
  facts.fault = faultOf(node);
  return facts;
}

const std::unordered_set<NodeId>& RowMarks::aboveOverrides(NodeId holder) {
  const auto [entry, isNew] = aboveOverrides_.try_emplace(holder);
  std::unordered_set<NodeId>& above = entry->second;
  if (!isNew) return above;
  const World& world = stage_.world();
  if (!written_) written_.emplace(stage_);
  const std::string own = world.address(holder);
  for (const Override& each : listOverrides(stage_, *written_, holder, {})) {
    if (each.address == own || each.kind == Override::Kind::Setting) continue;
    NodeId node = world.find(each.address);
    if (node && each.kind != Override::Kind::Added) node = world.parent(node);
    // A part that is not there counts for the innermost instance that its address passes through.
    for (QString outer = qt(each.address); !node && !outer.isEmpty();) {
      outer = outer.section('/', 0, -2);
      node = outer.isEmpty() ? holder : world.find(outer.toStdString());
    }
    while (node && above.insert(node).second) node = world.parent(node);
  }
  return above;
}

QString RowMarks::faultOf(NodeId node) {
  const World& world = stage_.world();
  std::vector<std::string> fields;
  findPathFields(builtInNodeFields(), world.definition(node), fields);
  if (fields.empty()) return {};
  if (!problems_) problems_ = stage_.game().diagnostics();
  if (problems_->empty()) return {};
  for (const std::string& field : fields) {
    const std::vector<Assignment> places = world.why(node, field);
    if (places.empty() || !places[0].value.isString()) continue;
    const QString written = qt(places[0].value.asString());
    const std::string path =
        absolutePath(QFileInfo(qt(places[0].where.file)).dir().filePath(written).toStdString());
    const bool isEmptyInstance = (field == "prefab" || field == "model") && !world.hasChildren(node) &&
                                 world.rootSource(node) == world.source(node);
    for (const Diagnostic& problem : *problems_) {
      const bool fails = problem.severity == Severity::Error || problem.code == "missing-file";
      if (fails && (problem.where == places[0].where || (isEmptyInstance && problem.where.file == path)))
        return qt(problem.message);
    }
    // A prefab's problem is listed once, however many nodes name the file.
    if (isEmptyInstance && !QFileInfo::exists(qt(stage_.placeOf(path)))) return "there is no file " + written;
  }
  return {};
}

std::optional<Mark> RowMarks::markBelow(NodeId node) {
  const World& world = stage_.world();
  if (!marksBelow_) {
    marksBelow_.emplace();
    for (const auto& [marked, mark] : stage_.display.marks) {
      for (NodeId above = world.parent(marked); above; above = world.parent(above)) {
        const auto [entry, isNew] = marksBelow_->try_emplace(above, mark);
        if (isNew) continue;
        if (entry->second == mark || entry->second == Mark::Conflict) break;
        entry->second = mark == Mark::Conflict ? Mark::Conflict : Mark::Changed;
      }
    }
  }
  const auto found = marksBelow_->find(node);
  return found == marksBelow_->end() ? std::nullopt : std::optional(found->second);
}

}  // namespace diorama::editor
