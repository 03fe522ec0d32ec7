#include "edit/edits/editing.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/edits/argument_check.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/edits/target_text.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// A `$param` takes its value from each instance, so it passes as an `$expr` does.
Value withoutParams(Value value) {
  return replaceForms(std::move(value), [](const Value& form) {
    return isParamForm(form) ? Value::Object{{"$expr", ""}} : form;
  });
}

Result<> checkComponent(const ComponentType& type, const Value& fields) {
  for (const auto& [name, value] : fields.members()) {
    const FieldInfo* field = type.field(name);
    if (field == nullptr) continue;
    if (Result<> checked = field->check(withoutParams(value)); !checked) {
      return fail("bad-value", type.name + "." + checked.error().first().message);
    }
  }
  return {};
}

Result<> checkNodeTree(const Editing& editing, const Value& node, bool ofNode = true) {
  for (const auto& [name, fields] : node["components"].members()) {
    const ComponentType* type = editing.world().components().find(name);
    if (Result<> checked = type != nullptr ? checkComponent(*type, fields) : Result<>{}; !checked)
      return checked;
  }
  if (editing.view.document().file().version > 1 && ofNode) {
    if (Result<> checked = checkArgumentsOf(editing.view, node); !checked) return checked;
  }
  for (const auto& over : node["overrides"].members()) {
    if (Result<> checked = checkNodeTree(editing, over.second, false); !checked) return checked;
  }
  for (const auto& [key, child] : node["children"].members()) {
    if (Result<> checked = editing.checkNotSpawned(key); !checked) return checked;
    if (Result<> checked = checkNodeTree(editing, child); !checked) return checked;
  }
  return {};
}

/// Whether the scene's arguments have brought in a node that the file's default choices do not add.
bool isAddedByArguments(const Editing& editing, Target target) {
  const FileView& view = editing.view;
  return view.library().standard(view.file()).routes->leavesOut(view.document(), target.def) &&
         editing.world().alive(editing.nodeOf(target));
}

}  // namespace

Result<> checkAllowed(const WorkspaceState& state, const std::string& path) {
  if (!state.allowed || state.allowed(realPath(path))) return {};
  return fail("outside-project", quote(path) + " is outside the project; copy it in and name the copy");
}

Result<Target> Editing::require(const std::string& address, bool evenRemoved) const {
  const Location where{view.file().path};
  std::string why;
  const Target target = view.resolve(address, &why);
  const auto removedSoFar = [&](Target part) {
    if (!changes.waiting(view.file()).batch.holds(part.def)) return view.removedHere(part);
    const TargetText text(changes, view, part);
    const Value removed = text.fieldsAt(text.holderFor("removed"))["removed"];
    return removed.isBool() ? std::optional(removed.asBool()) : std::nullopt;
  };
  if (target && isPart(target) && !evenRemoved && view.leftOut(target, removedSoFar) &&
      !isAddedByArguments(*this, target)) {
    return fail("unknown-address", quote(address) + R"( is removed; unset "removed" to bring it back)",
                where);
  }
  if (target) return target;
  const NodeId live = scene ? world().find(address, scene) : NodeId{};
  if (!live) return fail("unknown-address", std::move(why), where);
  return fail("bad-edit",
              quote(address) + (world().origin(live) == Origin::Generated
                                    ? " is generated; edit the node that generates it"
                                    : " was spawned by code and is in no file; save the scene first"),
              where);
}

Result<DefId> Editing::requireOwn(const std::string& address, std::string_view verb) const {
  const Result<Target> target = require(address);
  if (!target) return fail(target.error());
  if (!isPart(*target)) return target->def;
  const DefinitionSite definitionSite = view.definitionSite(*target);
  return fail("bad-edit",
              fmt::format("{} is a part of {} and cannot be {} from here; {}", quote(address),
                          fileNameOf(definitionSite.file->path), verb,
                          definitionSite.file->isModel ? "change the model"
                                                       : "edit that file, or unpack the instance"),
              view.locate(*target));
}

Result<Target> Editing::requireParent(const std::string& address) const {
  if (address.empty() || address == "/" || (address == kRootKey && view.document().file().version > 1))
    return Target{kFileDef};
  Result<Target> target = require(address);
  if (target && ((view.leftOut(*target) && !isAddedByArguments(*this, *target)) ||
                 (scene && !world().alive(nodeOf(*target))))) {
    return fail("unknown-address",
                quote(address) + " is not in the world: it, or a node above it, is removed",
                {view.file().path});
  }
  return target;
}

NodeId Editing::nodeOf(Target target) const {
  if (!scene || target.def == kFileDef) return {};
  const WorldState& live = world().state();
  if (isPart(target) && target.def == view.document().root())
    return nodeEvenIfRemoved(live, scene, view.address(target));
  const NodeId node = diorama::nodeOf(world().state(), scene, target.def);
  if (!node || !isPart(target)) return node;
  const Instance* instance = live.instanceOf(node.slot);
  if (instance == nullptr) return {};
  // Arguments that code gave may have chosen another template.
  const Template& written = *view.templateOf(target.def);
  const PartIndex part = &instance->source() == &written
                             ? target.part
                             : resolvePart(instance->source(), partAddress(written, target.part));
  return part != kNoPart ? live.id({node.slot, part}) : NodeId{};
}

Result<Target> Editing::makeRoot() const {
  if (const DefId root = view.document().root(); root != kNoDef) return Target{root};
  return document().insert({}, kRootKey, Value::Object{}).map([&](DefId root) {
    // The file's choices now reach this node.
    view.library().invalidate(std::array{&view.file()}, {});
    return Target{root};
  });
}

bool Editing::keyTaken(const std::string& key, DefId parent, const SourceFile* giver) const {
  const auto hasKey = [&](const SourceFile* base) {
    return base->document && isKeyKnown(*base->document, key);
  };
  if (view.document().hasBase() && std::ranges::any_of(view.library().standard(view.file()).bases, hasKey))
    return true;
  return isKeyKnown(view.document(), key) || !checkNotSpawned(key) || isKeyClaimed(*this, key, parent) ||
         !nodesShadowing(*this, key, giver).empty();
}

Result<> Editing::checkNotSpawned(const std::string& key) const {
  if (!scene || !isSpawnedKey(world().state(), scene, key)) return {};
  return fail("duplicate-key", "a node that code spawned has the key " + quote(key) + "; choose another");
}

Result<> Editing::toWritten(Value& value) const {
  if (value.isNumber() && !std::isfinite(value.asNumber())) {
    return fail("bad-value", "a file cannot hold NaN or infinity; give a finite number");
  }
  if (value.isNode()) {
    const NodeId node = value.asNode();
    if (!world().alive(node)) return fail("bad-value", "the value refers to a node that was removed");
    if (world().scene(node) != scene || world().origin(node) == Origin::Generated) {
      return fail("ref-out-of-closure",
                  fmt::format("{} cannot refer to {}, which it does not hold", fileNameOf(view.file().path),
                              quote(world().address(node))));
    }
    value = world().addressed(value);
  } else if (value.isArray()) {
    for (Value& item : value.editItems()) {
      if (Result<> written = toWritten(item); !written) return written;
    }
  } else if (value.isObject()) {
    for (auto& member : value.editMembers()) {
      if (Result<> written = toWritten(member.second); !written) return written;
    }
  }
  return {};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the visitors take a value that they may change.
Result<> Editing::check(Value node, bool isFile, int writtenIn) const {
  const FieldList rows = isFile ? fileFieldTable() : nodeFieldTable();
  Result<> result = writtenIn > view.document().file().version
                        ? checkVersionAllows(world(), view.document(), node, rows)
                        : Result<>{};
  const MentionVisitor checkFile = [&](Mention kind, const FieldPath& /*at*/, const std::string& written) {
    if (!result || kind == Mention::Ref) return;
    result = checkAllowed(changes.workspace(), pathBeside(view.document().path(), written));
    if (!result || kind == Mention::OtherFile) return;
    result =
        view.library().admit(view.file(), kind == Mention::Model ? Source::Model : Source::Prefab, written);
  };
  visitMentions(node, checkFile, view.document().file().version, rows);
  if (result && !isFile) result = checkNodeTree(*this, node);
  // A default may name a parameter that comes with it.
  if (result && !(isFile && node.find("params") != nullptr)) result = checkParamsDeclared(view, node);
  return result;
}

}  // namespace diorama
