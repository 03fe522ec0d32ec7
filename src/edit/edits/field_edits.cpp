/// `set` and `unset`.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "edit/edits/argument_check.hpp"
#include "edit/edits/editing.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/edits/target_text.hpp"
#include "edit/edits/unfold.hpp"

namespace diorama {
namespace {

using PathSpan = std::span<const std::string>;

bool namesComponent(const FieldPath& path) { return path.size() >= 2 && path[0] == "components"; }

bool inheritsComponent(const FileView& view, Target target, const std::string& type) {
  const Fields* inner = view.inheritedFields(target);
  return inner != nullptr && inner->rare && !inner->rare->components[type].isNull();
}

/// In `variants.SET.CHOICE.ADDRESS.FIELD`, joins the pieces of an address that holds dots. It is the longest
/// that the choice has or that names something, and else all that comes before the name of a node's field.
void joinAddressInChoice(const FileView& view, const Value& settings, FieldPath& path) {
  constexpr std::size_t kAt = 3;
  const Value& choice = settings["variants"][path[1]][path[2]];
  const auto upTo = [&](std::size_t end) { return dotted(PathSpan(path).subspan(kAt, end - kAt)); };
  std::size_t end = path.size();
  while (end > kAt && choice.find(upTo(end)) == nullptr && !view.resolve(upTo(end))) --end;
  for (std::size_t field = kAt + 1; end == kAt && field < path.size(); ++field) {
    if (nodeFieldTable().find(path[field]) != nullptr) end = field;
  }
  if (end == kAt) return;
  path[kAt] = upTo(end);
  path.erase(path.begin() + kAt + 1, path.begin() + static_cast<std::ptrdiff_t>(end));
}

/// A key that holds dots, such as the address of a model's part, is found when it is there already.
Result<FieldPath> fieldPathOf(const Editing& editing, Target target, const std::string& field) {
  FieldPath path = splitField(field);
  if (std::ranges::count(path, "") > 0) {
    return fail("bad-edit", quote(field) + R"( is not a field; write one such as "material.color")");
  }
  if (path[0] == (target.def == kFileDef ? "nodes" : "children")) {
    return fail("bad-edit", quote(path[0]) + " is no field; use add, remove and move for nodes");
  }
  if (path.size() < 3) return path;
  const Value fields = fieldsInForce(editing, target);
  if (target.def == kFileDef && path[0] == "variants" && path.size() > 4)
    joinAddressInChoice(editing.view, fields, path);
  const Value* at = &fields;
  for (std::size_t i = 0; at != nullptr && i < path.size(); at = at->find(path[i++])) {
    if (target.def == kFileDef && path[0] == "variants" && i == 3) continue;
    for (std::size_t end = i + 2; at->find(path[i]) == nullptr && end <= path.size(); ++end) {
      std::string key = dotted(PathSpan(path).subspan(i, end - i));
      if (at->find(key) == nullptr) continue;
      path[i] = std::move(key);
      path.erase(path.begin() + static_cast<std::ptrdiff_t>(i + 1),
                 path.begin() + static_cast<std::ptrdiff_t>(end));
    }
  }
  return path;
}

Result<> checkFieldFits(const FileView& view, Target target, const FieldPath& path) {
  const std::string& field = path[0];
  if (!isPart(target)) {
    if (field == "parent" && target.def != kFileDef && view.document().file().version > 1)
      return fail("bad-edit", R"(only a part of an instance has a "parent" to set; use move for this node)");
    if (field != "removed") return {};

    return fail("bad-edit", R"(only a part of an instance can be "removed"; use remove for this node)");
  }
  const FieldSpec* const row = nodeFieldTable().find(field);
  if (row != nullptr && row->version > view.document().file().version) return {};
  if (overrideTakesEffect(view, target, field)) return {};
  return fail("bad-value",
              fmt::format("an override cannot set {} of {}; change {}", quote(field),
                          quote(view.address(target)), view.definitionSite(target).file->path),
              view.locate(target));
}

Value withoutNulls(Value object) {
  std::erase_if(object.editMembers(), [](const Value::Member& member) { return member.second.isNull(); });
  return object;
}

/// An array that a path leads into.
struct ArrayEdit {
  std::size_t depth = 0;
  Value array;
};

Value arrayDefault(const World& world, const FileView& view, Target target, const FieldPath& path) {
  const ExactTransform local = view.inheritedTransform(target);
  if (path == FieldPath{"position"}) return Value::position(local.exactPosition());
  if (path == FieldPath{"scale"}) return local.scale;
  const FieldInfo* field = componentFieldAt(world.components(), path);
  return field != nullptr ? withoutItemDefaults(*field, defaultAt(world.components(), path)) : Value();
}

std::optional<ArrayEdit> arrayOnPath(const Editing& editing, Target target, const FieldPath& path) {
  if (std::none_of(path.begin() + 1, path.end(), parseIndex)) return std::nullopt;
  Value fields = fieldsInForce(editing, target);
  if (const Value& scale = fields["scale"]; scale.isNumber()) fields.set("scale", Value::Array(3, scale));
  if (fields.find("eulerAngles") == nullptr) {
    const std::optional<Quat> written = fields["rotation"].asQuat();
    fields.set("eulerAngles",
               toEuler(written.value_or(editing.view.inheritedTransform(target).rotation)) + Vec3(0));
  }
  for (FieldPath start{path[0]}; start.size() < path.size(); start.push_back(path[start.size()])) {
    const Value* written = valueAt(fields, start);
    for (const FieldPath& other : otherPathsTo(editing.world().components(), start)) {
      if (written == nullptr) written = valueAt(fields, other);
    }
    Value value = written != nullptr ? *written : arrayDefault(editing.world(), editing.view, target, start);
    if (value.isArray()) return ArrayEdit{start.size(), std::move(value)};
  }
  return std::nullopt;
}

/// Sets what `path` names inside `root`, or with a null `value` takes it out. One past an array's end
/// appends.
Result<> changeInside(Value& root, PathSpan path, const Value* value) {
  const bool last = path.size() == 1;
  if (!root.isArray()) {
    if (last && value == nullptr) root.erase(path[0]);
    if (last && value != nullptr) root.set(path[0], *value);
    if (last || (value == nullptr && root.find(path[0]) == nullptr)) return {};
    return changeInside(root.find(path[0]) != nullptr ? *root.find(path[0]) : root.set(path[0], {}),
                        path.subspan(1), value);
  }
  Value::Array& items = root.editItems();
  const std::size_t index = parseIndex(path[0]).value_or(items.size() + 1);
  if (last && value != nullptr && index == items.size()) items.emplace_back();
  if (index >= items.size()) {
    return fail("bad-value",
                fmt::format("the array has {} items, and no item {}", items.size(), quote(path[0])));
  }
  if (!last) return changeInside(items[index], path.subspan(1), value);
  if (value != nullptr) {
    items[index] = *value;
  } else {
    items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return {};
}

/// Changes what `path` names inside the array. An item that is a struct may leave out a list or a vector that
/// the path passes through, or spell the field with a former name.
Result<> changeInArray(const ComponentRegistry& types, ArrayEdit& edit, const FieldPath& path,
                       const Value* value) {
  const auto inArray = [&](PathSpan whole) { return whole.subspan(edit.depth); };
  for (std::size_t depth = edit.depth + 2; depth <= path.size(); ++depth) {
    const PathSpan start = PathSpan(path).first(depth);
    const FieldInfo* field = componentFieldAt(types, start);
    if (field == nullptr) continue;
    const Value* present = valueAt(edit.array, inArray(start));
    std::optional<Value> held = present != nullptr ? std::optional(*present) : std::nullopt;
    for (const FieldPath& other : otherPathsTo(types, start)) {
      const Value* written = valueAt(edit.array, inArray(other));
      if (written == nullptr || !std::ranges::equal(PathSpan(other).first(depth - 1), start.first(depth - 1)))
        continue;
      if (!held) held = *written;
      (void)changeInside(edit.array, inArray(other), nullptr);
    }
    if (const Value fallback = defaultAt(types, start); !held && depth < path.size() && fallback.isArray())
      held = withoutItemDefaults(*field, fallback);
    if (Result<> put = held ? changeInside(edit.array, inArray(start), &*held) : Result<>{}; !put) return put;
  }
  return changeInside(edit.array, inArray(path), value);
}

/// Null unless the target is an instance.
const Template* templateOfTarget(const FileView& view, Target target) {
  const Template* source = view.document()[target.def].alive ? view.templateOf(target.def) : nullptr;
  return source != nullptr ? templateOfPart(*source, target.part) : nullptr;
}

/// For a path into `args`: the same path under each other name, present or former, of that parameter.
std::vector<FieldPath> otherPathsToArgument(const FileView& view, Target target, const FieldPath& path) {
  std::vector<FieldPath> paths;
  const Template* source = path.size() > 1 && path[0] == "args" ? templateOfTarget(view, target) : nullptr;
  const auto index = source != nullptr ? source->arguments->signature->indexOf(path[1]) : std::nullopt;
  if (!index) return paths;
  const Signature& signature = *source->arguments->signature;
  const FieldInfo& parameter = signature.parameters[*index].field;
  for (const std::string& name : joined({parameter.name}, parameter.options.was)) {
    if (name != path[1] && signature.indexOf(name) == index) paths.emplace_back(path)[1] = name;
  }
  return paths;
}

/// An argument is changed under the name that it is written with, if a choice gives it or only a piece of it
/// changes.
FieldPath withArgumentAsWritten(const Editing& editing, Target target, FieldPath path) {
  const auto isWritten = [&](const FieldPath& each) {
    return !editing.view.choiceSetting(target, each).empty() ||
           (each.size() > 2 && fieldsInForce(editing, target)["args"].find(each[1]) != nullptr);
  };
  for (const FieldPath& other : otherPathsToArgument(editing.view, target, path)) {
    if (!isWritten(path) && isWritten(other)) path = other;
  }
  return path;
}

/// A choice is changed only by name, since the node's own text is what the other choices fall back on.
void warnOfValueInChoice(const Editing& editing, Target target, const FieldPath& path) {
  const FieldPath choice = editing.view.choiceSetting(target, path);
  if (choice.empty() || editing.warnings == nullptr) return;
  editing.warnings->push_back(
      {Severity::Warning, "no-effect", editing.view.document().locate(kFileDef, joined(choice, path)),
       fmt::format(
           "the choice in force still gives {} of {}; to drop that too, unset {} at the address \"/\"",
           dotted(path), quote(editing.view.address(target)), dotted(joined(choice, path)))});
}

Result<> unsetChecked(const Editing& editing, Target target, const FieldPath& path) {
  const FileView& view = editing.view;
  const bool declares = target.def == kFileDef && (path[0] == "params" || path[0] == "variants");
  const std::shared_ptr<const Signature> before =
      declares ? view.library().standard(view.file()).arguments->signature : nullptr;
  warnOfValueInChoice(editing, target, path);
  return eraseField(editing, target, path)
      .and_then([&] { return eraseFormerNames(editing, target, path); })
      .and_then([&] { return declares ? checkStillDeclared(view, *before) : Result<>{}; });
}

Result<> checkNewParent(const Editing& editing, Target part, const Value& address) {
  if (!address.isString()) return {};
  const Result<Target> parent = editing.requireParent(address.asString());
  if (!parent) return fail(parent.error());
  const World& world = editing.world();
  const NodeRef node = world.state().find(editing.nodeOf(part));
  const NodeRef live = world.state().find(editing.nodeOf(*parent));
  bool loops = node && live && world.contains(world.state().id(node), world.state().id(live));
  for (Target at = *parent; !node && at && at.def != kFileDef; at = editing.view.parent(at))
    loops = loops || (at.def == part.def && at.part == part.part);
  if (!loops) return {};
  return fail("bad-edit",
              fmt::format("{} cannot go under itself or a node below it; choose another parent than {}",
                          quote(editing.view.address(part)), address.text()),
              editing.view.locate(part));
}

Result<> setChecked(const Editing& editing, Target target, const FieldPath& path, const Value& value) {
  const FileView& view = editing.view;
  const Value fields = nestedIn(path, value);
  Result<> result = editing.check(fields, target.def == kFileDef);
  if (result && isPart(target))
    result =
        checkVersionAllows(view.document(), Value::Object{{"overrides", Value::Object{{"part", fields}}}});
  if (result && path[0] == "args" && path.size() <= 2 && target.def != kFileDef)
    result = checkArguments(view, templateOfTarget(view, target), fields["args"]);
  if (result && path[0] == "parent" && isPart(target)) result = checkNewParent(editing, target, value);
  return result.and_then([&] { return writeField(editing, target, path, value); })
      .and_then([&] { return eraseFormerNames(editing, target, path); })
      .and_then([&] {
        if (target.def != kFileDef || path[0] != "params") return Result<>{};
        return checkDeclaration(view, path.size() > 1 ? path[1] : "");
      });
}

/// Sets a field, or with a null `value` unsets it.
Result<Targets> changeField(const Editing& editing, const Edit& edit, const Value* value) {
  const bool lacksRoot = edit.address == kRootKey && editing.view.document().root() == kNoDef;
  if (lacksRoot && value == nullptr) return Targets{};
  if (edit.address == "/" && edit.field.starts_with("root") && editing.view.document().file().version > 1) {
    if (edit.field == "root") return fail("bad-edit", R"(the root is a node; give "__root" as the address)");
    if (edit.field[4] == '.')
      return changeField(
          editing, {.op = edit.op, .address = std::string(kRootKey), .field = edit.field.substr(5)}, value);
  }
  const Result<Target> target =
      lacksRoot             ? editing.makeRoot()
      : edit.address == "/" ? Target{kFileDef}

                            : editing.require(edit.address, value == nullptr || edit.field == "removed");
  if (!target) return fail(target.error());
  Result<FieldPath> path = fieldPathOf(editing, *target, edit.field);
  if (!path) return fail(path.error());
  *path = withArgumentAsWritten(editing, *target, *path);
  if (target->def == kFileDef && path->front() == "diorama" &&
      (value != nullptr ? *value : Value(1)) != Value(editing.view.document().file().version)) {
    return fail("bad-edit", "an edit cannot change the format's version; to raise it, run `diorama upgrade`",
                editing.view.document().locate(kFileDef, *path));
  }
  Result<> result = value != nullptr ? checkFieldFits(editing.view, *target, *path) : Result<>{};
  if (!result) return fail(result.error());

  const NodeId node = editing.nodeOf(*target);
  if (std::optional<ArrayEdit> inside = arrayOnPath(editing, *target, *path)) {
    result = changeInArray(editing.world().components(), *inside, *path, value);
    path->resize(inside->depth);
    if (result) result = setChecked(editing, *target, *path, inside->array);
  } else if (value != nullptr) {
    result = setChecked(editing, *target, *path, *value);
  } else {
    result = unsetChecked(editing, *target, *path);
  }
  if (!result) return fail(result.error());
  editing.changes.dropWrites(node, std::move(*path));
  return target->def == kFileDef || !editing.view.document()[target->def].alive ? Targets{}
                                                                                : Targets{*target};
}

/// Unsets a field in the overrides that an address spells out but that name no part. False if there are none.
Result<bool> eraseUnresolved(const Editing& editing, const Edit& edit) {
  const std::string_view address = edit.address;
  const FieldPath path = split(edit.field, '.');
  if (path.empty() || path[0] == "children" || editing.view.resolve(address)) return false;
  Document& document = editing.document();
  // The overrides of a root have the addresses of its base's nodes.
  if (document.hasBase() && !address.starts_with(kRootKey)) {
    Result<bool> inRoot =
        eraseUnresolved(editing, {.address = fmt::format("{}/{}", kRootKey, address), .field = edit.field});
    if (!inRoot || *inRoot) return inRoot;
  }
  bool found = false;
  for (auto slash = address.find('/'); slash != std::string_view::npos && !found;
       slash = address.find('/', slash + 1)) {
    const Target instance = editing.view.resolve(address.substr(0, slash));
    if (!instance || isPart(instance)) continue;
    for (const WrittenOverride& over : writtenOverrides(document.value(instance.def))) {
      if (over.address != address.substr(slash + 1)) continue;
      found = true;
      if (Result<> erased = document.unset(instance.def, joined(over.at, path)); !erased)
        return fail(erased.error());
    }
  }
  return found;
}

}  // namespace

Result<> writeField(const Editing& editing, Target target, const FieldPath& path, const Value& value) {
  if (value.isNull() && namesComponent(path) && path.size() == 2 &&
      !inheritsComponent(editing.view, target, path[1])) {
    return eraseField(editing, target, path);
  }
  // A value that a chosen variant sets is changed there, since the node's own would not show.
  const FieldPath choice = editing.view.choiceSetting(target, path);
  const TargetText text(editing.changes, editing.view, choice.empty() ? target : Target{kFileDef});
  const FieldPath holder = choice.empty() ? text.holderFor(path[0]) : choice;

  const Value written = path.size() > 1 ? text.fieldsAt(holder) : Value();
  for (std::size_t depth = 1; depth < path.size(); ++depth) {
    const PathSpan start = PathSpan(path).first(depth);
    const Value* on = valueAt(written, start);
    if (on == nullptr) break;
    if (on->isNull()) return text.set(joined(holder, start), nestedIn(PathSpan(path).subspan(depth), value));
    if (!on->isObject() || (isDollarForm(*on) && on->find(path[depth]) == nullptr)) {
      return fail("bad-value",
                  fmt::format("{} is {}, which has no {}; set it whole", dotted(start),
                              on->text().substr(0, 60), quote(path[depth])),
                  editing.document().locate(choice.empty() ? target.def : kFileDef, joined(holder, start)));
    }
  }
  if (const std::string rival(rivalOf(path[0])); !rival.empty() && target.def != kFileDef) {
    if (Result<> dropped = text.unset(joined(holder, {&rival, 1}), holder.size()); !dropped) return dropped;
  }
  const FieldSpec* const row = target.def != kFileDef ? nodeFieldTable().find(path[0]) : nullptr;
  if (row != nullptr && row->syntax == Syntax::Instance && (isPart(target) || !choice.empty())) {
    const FieldPath other{row->source == Source::Prefab ? "model" : "prefab"};
    if (Result<> dropped = text.unset(joined(holder, other), holder.size()); !dropped) return dropped;
  }
  return text.set(joined(holder, path), value);
}

Result<> mergeFields(const Editing& editing, Target target, const Value& over) {
  const TargetText text(editing.changes, editing.view, target);
  for (const auto& [key, value] : over.members()) {
    const Value given = key == "components" ? withoutNulls(value) : value;
    Result<> result;
    if (key != "components" || given.size() > 0)
      result = text.merge(text.holderFor(key), Value::Object{{key, given}});
    for (const auto& [type, fields] : value.members()) {
      if (result && key == "components" && fields.isNull())
        result = writeField(editing, target, {key, type}, {});
    }
    if (!result) return result;
  }
  return {};
}

Result<> eraseField(const Editing& editing, Target target, const FieldPath& path) {
  // An empty object still means something when it is what gives the node its source or its component.
  std::size_t keep = 0;
  if (path.size() > 1 && isSourceField(path[0]) && !isPart(target) && target.def != kFileDef &&
      !editing.view.document().fields(target.def)->instance)
    keep = 1;
  if (path.size() > 2 && namesComponent(path) && !inheritsComponent(editing.view, target, path[1])) keep = 2;
  // A choice is a choice even if it changes nothing.
  if (path.size() > 3 && path[0] == "variants" && target.def == kFileDef) keep = 3;
  std::vector<FieldPath> paths{path};
  if (path.size() == 1 && !rivalOf(path[0]).empty()) paths.push_back({std::string(rivalOf(path[0]))});

  const TargetText text(editing.changes, editing.view, target);
  for (const FieldPath& holder : text.holders()) {
    for (const FieldPath& each : paths) {
      Result<> erased = text.unset(joined(holder, each), keep > 0 ? holder.size() + keep : 0);
      if (!erased) return erased;
    }
  }
  return {};
}

Result<> eraseFormerNames(const Editing& editing, Target target, const FieldPath& path) {
  const ComponentRegistry& types = editing.world().components();
  std::vector<FieldPath> others;
  if (usesPresentNames(types, path)) others = otherPathsTo(types, path);
  if (path.size() == 2 && path[0] == "args") others = otherPathsToArgument(editing.view, target, path);
  for (const FieldPath& other : others) {
    if (Result<> erased = eraseField(editing, target, other); !erased) return erased;
  }
  return {};
}

Value fieldsInForce(const Editing& editing, Target target) {
  const TargetText text(editing.changes, editing.view, target);
  if (target.def == kFileDef) return text.fieldsAt({});
  std::vector<Value> overrides;
  for (const FieldPath& holder : text.holders()) overrides.push_back(text.fieldsAt(holder));
  return foldedFields(editing.view, target, std::move(overrides));
}

Result<Targets> setField(const Editing& editing, const Edit& edit) {
  Value value = edit.value;
  return editing.toWritten(value).and_then([&] { return changeField(editing, edit, &value); });
}

Result<Targets> unsetField(const Editing& editing, const Edit& edit) {
  return eraseUnresolved(editing, edit).and_then([&](bool erased) -> Result<Targets> {
    return erased ? Targets{} : changeField(editing, edit, nullptr);
  });
}

}  // namespace diorama
