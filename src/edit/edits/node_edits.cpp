/// `add`, `remove`, `move` and `replace`.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/vector_relational.hpp>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/edits/destination.hpp"
#include "edit/edits/editing.hpp"
#include "edit/edits/varying_transform.hpp"
#include "world/kept_transform.hpp"

namespace diorama {
namespace {

/// The name of the source's file or factory, else its kind, else the source's own name.
std::string keyFromSource(const Value& node) {
  const auto source = std::ranges::find_if(node.members(), isSourceField, &Value::Member::first);
  if (source == node.members().end()) return "group";
  const Value& value = source->second;
  const std::string path = normalPath((value.isObject() ? value["fn"] : value).asString());
  std::string_view name = fileNameOf(path);
  name.remove_prefix(std::min(name.find_first_not_of("_."), name.size()));
  if (!name.empty()) return std::string(name.substr(0, name.find('.')));
  return value["kind"].isString() ? value["kind"].asString() : source->first;
}

bool namesKey(const Value& node, const std::string& key) {
  const auto below = [&](const Value::Member& member) { return namesKey(member.second, key); };
  return node["children"].find(key) != nullptr || std::ranges::any_of(node["children"].members(), below) ||
         std::ranges::any_of(node["overrides"].members(), below);
}

/// Calls makeWayForKey for the nodes that a definition holds at any depth.
Result<> makeWayForChildren(const Editing& editing, const Value& node, DefId parent) {
  Result<> result;
  for (const auto& [key, child] : node["children"].members()) {
    if (result) result = makeWayForKey(editing, key, parent);
    if (result) result = makeWayForChildren(editing, child, parent);
  }
  for (const auto& over : node["overrides"].members()) {
    if (result) result = makeWayForChildren(editing, over.second, parent);
  }
  return result;
}

Result<Value> nodeArgument(const Editing& editing, const Edit& edit) {
  Result<Value> node = edit.text.empty() ? edit.value : Value::parse(edit.text, "the new node");
  if (!node) return node;
  if (!node->isObject())
    return fail("bad-value", R"(a node is an object, such as {"mesh": {"kind": "box"}})");
  return editing.toWritten(*node).and_then([&] { return editing.check(*node); }).map([&] { return *node; });
}

/// Takes the noise of single-precision matrices off a number that is nearly a short decimal.
template <class Number>
Number tidyNumber(Number number, float noise) {
  for (double scale = 1; scale * noise < 0.05; scale *= 10) {
    const double rounded = std::round(number * scale) / scale;
    if (std::abs(rounded - number) <= noise) return static_cast<Number>(rounded + 0.0);
  }
  return number;
}

float noiseOf(Vec3 v) { return 1e-6F * std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z), 1.F}); }

Vec3 tidyVector(Vec3 v, float noise) {
  return {tidyNumber(v.x, noise), tidyNumber(v.y, noise), tidyNumber(v.z, noise)};
}

/// The noise in a far coordinate, which comes from the floats that were added to it.
constexpr float kFarNoise = 5e-5F;

float noiseOfPosition(Vec3 position) {
  const glm::bvec3 far = glm::greaterThanEqual(glm::abs(position), Vec3(kFarDistance));
  return std::max(noiseOf(glm::mix(position, Vec3(0), far)), glm::any(far) ? kFarNoise : 0);
}

DVec3 tidyPosition(DVec3 position, float noise) {
  return {tidyNumber(position.x, noise), tidyNumber(position.y, noise), tidyNumber(position.z, noise)};
}

/// The position to write in place of `old`; null if it is the same.
Value changedPosition(const ExactTransform& local, const ExactTransform& old) {
  const float noise = noiseOfPosition(local.position);
  const DVec3 position = tidyPosition(local.exactPosition(), noise);
  return glm::distance(position, old.exactPosition()) > noise ? Value::position(position) : Value();
}

bool sameAxes(const Affine& a, const Affine& b, float tolerance) {
  for (int i = 0; i < 3; ++i) {
    if (glm::distance(a.axis(i), b.axis(i)) > tolerance * glm::length(a.axis(i))) return false;
  }
  return true;
}

bool sameRotation(Quat a, Quat b) {
  return sameAxes(toAffine(Transform{{}, a}), toAffine(Transform{{}, b}), 2e-6F);
}

Result<> writeRotation(Document& document, DefId def, Quat rotation) {
  const Vec3 angles = tidyVector(toEuler(rotation), 5e-5F);
  // Near a pole, angles cannot hold the rotation exactly enough.
  const bool asAngles =
      document.value(def).find("rotation") == nullptr && sameRotation(fromEuler(angles), rotation);
  if (Result<> dropped = document.unset(def, {asAngles ? "rotation" : "eulerAngles"}); !dropped)
    return dropped;
  if (!asAngles) return document.set(def, {"rotation"}, rotation);
  return angles == Vec3(0) ? document.unset(def, {"eulerAngles"})
                           : document.set(def, {"eulerAngles"}, angles);
}

/// What has to be written for a node to keep its place under a new parent.
struct KeptPlace {
  ExactTransform local;
  /// In place of that of `local`, for a position that keeps a formula on some axes; else null.
  Value position{};
};

/// The space of a node's parent, before or after a move.
struct ParentSpace {
  Affine matrix;
  /// Takes a point out of the space, in doubles.
  std::function<DVec3(DVec3)> pointOutside;
};

/// The way from the space of a node's old parent to that of its new one.
struct ChangeOfSpace {
  Affine matrix;
  /// How far rounding may have moved the translation of `matrix`.
  float noise = 0;
  std::function<DVec3(DVec3)> point;
};

/// `to` must have an inverse. Floats serve unless something is far.
ChangeOfSpace changeBetween(const ParentSpace& from, const ParentSpace& to) {
  const bool areParentsFar = isFar(from.matrix.position()) || isFar(to.matrix.position());
  const Affine toParent = *inverse(to.matrix);
  const auto exactly = [from, start = to.pointOutside(DVec3(0)), axes = axesOf(to.matrix), to](DVec3 point) {
    const DVec3 outside = from.pointOutside(point);
    const DVec3 first = glm::inverse(axes) * (outside - start);
    // One more step takes out what the rounding of the axes does over a long way.
    return first + glm::inverse(axes) * (outside - to.pointOutside(first));
  };
  Affine matrix = toParent * from.matrix;
  if (areParentsFar) matrix = withPosition(matrix, exactly(DVec3(0)));
  return {matrix, areParentsFar ? kFarNoise : 4 * noiseOf(toParent.position()), [=](DVec3 point) {
            const Vec3 floats = matrix.point(point);
            return areParentsFar || isFar(point) || isFar(floats) ? exactly(point) : DVec3(floats);
          }};
}

/// Leaves the pieces that vary as the file has them.
KeptPlace withVaryingPieces(const ExactTransform& kept, const ExactTransform& written,
                            const VaryingTransform& varying, const ChangeOfSpace& change) {
  KeptPlace place{kept};
  if (varying.rotation) place.local.rotation = written.rotation;
  if (varying.scale) place.local.scale = written.scale;
  if (std::ranges::count(varying.position, true) == 0) return place;
  place.local.takePosition(written);
  // The plain items are read from the text, since a formula that fails takes the whole position with it.
  const Value& items = varying.writtenPosition;
  const DVec3 before(items[0].asNumber(), items[1].asNumber(), items[2].asNumber());
  const DVec3 after = change.point(before);
  const float noise = std::max(noiseOfPosition(before), noiseOfPosition(after));
  const Value tidied = Value::position(tidyPosition(after, noise));
  for (int axis = 0; axis < 3; ++axis) {
    const auto item = static_cast<std::size_t>(axis);
    if (varying.position.at(item) || std::abs(after[axis] - before[axis]) <= noise) continue;
    if (place.position.isNull()) place.position = items;
    place.position.editItems()[item] = tidied[item];
  }
  return place;
}

/// It goes by the live world where that has the node and the parent, and else by the file.
Result<KeptPlace> placeKeptUnder(const Editing& editing, Target target, Target parent) {
  const World& world = editing.world();
  const FileView& view = editing.view;
  const NodeId node = editing.nodeOf(target);
  const bool live = world.alive(node) && (parent.def == kFileDef || world.alive(editing.nodeOf(parent)));
  const auto spaceInWorld = [&](NodeId of) {
    return ParentSpace{world.worldMatrix(of),
                       [&world, of](DVec3 point) { return world.toWorldSpace(of, point); }};
  };
  const auto spaceInFile = [&](Target of) {
    return ParentSpace{view.matrix(of), [&view, of](DVec3 point) { return view.inFileSpace(of, point); }};
  };
  const NodeId liveParent =
      live && parent.def == kFileDef ? world.find(kRootKey, editing.scene) : editing.nodeOf(parent);
  const ParentSpace to = live ? spaceInWorld(liveParent) : spaceInFile(parent);
  if (!inverse(to.matrix)) {
    return fail("bad-value",
                quote(view.address(parent)) + " has a scale of 0, so nothing under it can keep its place",
                view.locate(parent));
  }
  const ChangeOfSpace change =
      changeBetween(live ? spaceInWorld(world.parent(node)) : spaceInFile(view.parent(target)), to);
  const ExactTransform written = view.transform(target);
  const ExactTransform now = live ? withPosition(world.transform(node), world.exactPosition(node)) : written;
  const ExactTransform kept = withPosition(keptTransform(change.matrix, now, view.innerFields(target)),
                                           change.point(now.exactPosition()));
  return varyingPiecesKept(editing, target, change.matrix, change.noise)
      .map(
          [&](const VaryingTransform& varying) { return withVaryingPieces(kept, written, varying, change); });
}

Result<> writeKeptPlace(const Editing& editing, Target target, const KeptPlace& place) {
  return writeTransform(editing, target, place.local).and_then([&] {
    return place.position.isNull() ? Result<>{} : writeField(editing, target, {"position"}, place.position);
  });
}

Result<> replaceOwnFields(Document& document, DefId def, const Value& fields) {
  const Value old = document.value(def);
  Result<> result = document.unset(def, {"overrides"});
  for (const auto& field : old.members()) {
    if (result && field.first != "was" && fields.find(field.first) == nullptr)
      result = document.unset(def, {field.first});
  }
  for (const auto& [key, value] : fields.members()) {
    const Value* before = old.find(key);
    if (result && key != "overrides" && (before == nullptr || before->text() != value.text())) {
      result = document.set(def, {key}, value);
    }
  }
  if (result && fields.find("overrides") != nullptr)
    result = document.set(def, {"overrides"}, fields["overrides"]);
  return result;
}

Result<> replaceDefinition(const Editing& editing, DefId def, Value node) {
  Document& document = editing.document();
  const Value old = document.value(def);
  const bool sameSource = std::ranges::all_of(nodeFieldTable(), [&](const FieldSpec& field) {
    return field.syntax != Syntax::Instance || old[field.name.key] == node[field.name.key];
  });
  std::vector<ChildDefinition> given = takeChildren(node);

  // The nodes that were added under parts would go with the old overrides, so they step aside.
  std::vector<std::pair<DefId, std::string>> added;
  DefId firstOwn = kNoDef;
  for (DefId child = document[def].firstChild; child != kNoDef; child = document[child].next) {
    if (document[child].holder >= 0) added.emplace_back(child, holderOf(document, child));
    if (document[child].holder < 0 && firstOwn == kNoDef) firstOwn = child;
  }
  Result<> result;
  for (const auto& child : added) {
    if (result) result = document.move(child.first, {def, "", firstOwn});
  }
  if (result) result = replaceOwnFields(document, def, node);
  for (const auto& [child, holder] : added) {
    if (result && sameSource) result = document.move(child, {def, holder});
  }
  for (ChildDefinition& child : given) {
    if (!result) break;
    const DefId existing = document.find(child.key);
    if (existing != kNoDef && document[existing].parent == def) {
      result = replaceDefinition(editing, existing, std::move(child.node));
    } else {
      result = document.insert({def, child.holder}, child.key, child.node).map([&](DefId id) {
        noteNewKeys(editing, id);
      });
    }
  }
  editing.changes.dropWrites(editing.nodeOf({def}), {});
  return result;
}

/// The choice that adds the node or one above it, as `SET.CHOICE`; "" if none does.
std::string choiceAdding(const Document& document, DefId def) {
  const auto [set, choice] = choiceThatAdds(document, def);
  return choice != nullptr ? set->name + "." + choice->name : "";
}

void warnOfOtherChoice(const Editing& editing, DefId def, const std::string& before) {
  const Document& document = editing.view.document();
  const std::string now = choiceAdding(document, def);
  if (now == before || editing.warnings == nullptr) return;
  const auto where = [](const std::string& choice) {
    return choice.empty() ? "under every choice" : "only under the choice " + quote(choice);
  };
  editing.warnings->push_back(
      {Severity::Warning, "choice-changed", document.locate(def),
       fmt::format("{} existed {}, and now exists {}; if that is not meant, move its text back by hand",
                   quote(document[def].key), where(before), where(now))});
}

/// A part moves by a `parent` override, which goes again when the part comes home.
Result<Targets> movePart(const Editing& editing, const Edit& edit, Target part) {
  const FileView& view = editing.view;
  if (namesChoice(edit.parent)) {
    return fail(
        "bad-edit",
        quote(edit.address) + R"( is a part, which no choice can add; set its "parent" in the choice)",
        view.locate(part));
  }
  const Result<Target> parent = editing.requireParent(edit.parent);
  if (!parent) return fail(parent.error());
  const Result<KeptPlace> local = edit.keepWorld ? placeKeptUnder(editing, part, *parent) : KeptPlace{};
  if (!local) return fail(local.error());
  const auto addressOf = [&](Target target) {
    return target.def == kFileDef ? std::string(kRootKey) : view.address(target);
  };
  const bool comesHome = addressOf(*parent) == addressOf(view.parent(part));
  if (comesHome && edit.index)
    return fail("bad-edit",
                quote(edit.address) + " is a part, and its prefab decides its place among its siblings",
                view.locate(part));
  const NodeId node = editing.nodeOf(part);
  for (const char* field : {"position", "rotation", "scale"}) {
    if (edit.keepWorld) editing.changes.dropWrites(node, {field});
  }
  const Result<> kept = edit.keepWorld ? writeKeptPlace(editing, part, *local) : Result<>{};
  return kept.and_then([&] {
    return comesHome ? unsetField(editing, Edit::unset(edit.address, "parent"))
                     : setField(editing, Edit::set(edit.address, "parent", addressOf(*parent)));
  });
}

}  // namespace

Place placeAt(const FileView& view, Target parent, std::optional<std::size_t> index, DefId moving) {
  if (!index || *index >= view.document().idLimit()) return view.placeUnder(parent);
  std::vector<DefId> siblings = view.childrenOf(parent, *index + 2);
  std::erase(siblings, moving);
  return view.placeUnder(parent, *index < siblings.size() ? siblings[*index] : kNoDef);
}

void noteNewKeys(const Editing& editing, DefId root) {
  const Document& document = editing.view.document();
  for (DefId id = root; id != kNoDef; id = document.nextBelow(id, root))
    editing.record().keyCame(document[id].key);
}

Result<> writeTransform(Document& document, DefId def, const ExactTransform& local) {
  const ExactTransform old = document.transform(def);
  Result<> result;
  if (const Value position = changedPosition(local, old); !position.isNull())
    result = document.set(def, {"position"}, position);
  if (result && !sameRotation(local.rotation, old.rotation))
    result = writeRotation(document, def, local.rotation);
  Vec3 scale = local.scale;
  for (int i = 0; i < 3; ++i) scale[i] = scale[i] == 0 ? 0 : tidyNumber(scale[i], 1e-6F * std::abs(scale[i]));
  const bool sameScale = glm::all(glm::lessThanEqual(glm::abs(scale - old.scale), 2e-6F * glm::abs(scale)));
  if (!result || sameScale) return result;
  if (scale == Vec3(1)) return document.unset(def, {"scale"});
  return document.set(def, {"scale"}, scale == Vec3(scale.x) ? Value(scale.x) : Value(scale));
}

Result<> writeTransform(const Editing& editing, Target target, const ExactTransform& local) {
  const FileView& view = editing.view;
  const bool inherits = isPart(target) || view.inheritedFields(target) != nullptr;
  if (!inherits && bindingsOf(view.innerFields(target)).empty() &&
      view.document().file().choiceOverrides.empty())
    return writeTransform(editing.document(), target.def, local);
  const ExactTransform old = view.transform(target);
  const Vec3 angles = tidyVector(toEuler(local.rotation), 5e-5F);
  const Vec3 scale = tidyVector(local.scale, noiseOf(local.scale));
  Result<> result;
  if (const Value position = changedPosition(local, old); !position.isNull())
    result = writeField(editing, target, {"position"}, position);
  if (result && !sameRotation(local.rotation, old.rotation)) {
    result = sameRotation(fromEuler(angles), local.rotation)
                 ? writeField(editing, target, {"eulerAngles"}, angles)
                 : writeField(editing, target, {"rotation"}, local.rotation);
  }
  if (!result || glm::distance(scale, old.scale) <= 2 * noiseOf(scale)) return result;
  return writeField(editing, target, {"scale"}, scale == Vec3(scale.x) ? Value(scale.x) : Value(scale));
}

Result<Targets> addNode(const Editing& editing, const Edit& edit) {
  const Result<Destination> destination = requireDestination(editing, edit.parent);
  if (!destination) return fail(destination.error());
  const Target parent = destination->parent;
  const Result<Value> node = nodeArgument(editing, edit);
  if (!node) return fail(node.error());
  if (edit.key == kRootKey && parent.def == kFileDef && !namesChoice(edit.parent)) {
    Document& document = editing.document();
    return (edit.text.empty() ? document.insert({}, kRootKey, *node)
                              : document.insertText({}, kRootKey, edit.text))
        .map([](DefId def) { return Targets{{def}}; });
  }

  const auto taken = [&](const std::string& key) {
    return editing.keyTaken(key, parent.def) || namesKey(*node, key);
  };
  const std::string key = edit.key.empty() ? freeKey(keyFromSource(*node), taken) : edit.key;
  const Place place = destination->place(editing.view, edit.index);
  return editing.checkNotSpawned(key)
      .and_then([&] { return makeWayForKey(editing, key, parent.def); })
      .and_then([&] { return makeWayForChildren(editing, *node, parent.def); })
      .and_then([&] {
        Document& document = editing.document();
        return edit.text.empty() ? document.insert(place, key, *node)
                                 : document.insertText(place, key, edit.text);
      })
      .map([&](DefId def) {
        noteNewKeys(editing, def);
        return Targets{{def}};
      });
}

Result<Targets> removeNode(const Editing& editing, const Edit& edit) {
  const Result<Target> target = editing.require(edit.address);
  if (!target) return fail(target.error());
  const auto nothing = [] { return Targets{}; };
  if (isPart(*target)) return writeField(editing, *target, {"removed"}, true).map(nothing);
  Document& document = editing.document();
  for (DefId id = target->def; id != kNoDef; id = document.nextBelow(id, target->def)) {
    editing.record().keyWent(document[id].key);
  }
  return removeKeepingKeysApart(document, target->def).map(nothing);
}

Result<Targets> moveNode(const Editing& editing, const Edit& edit) {
  if (const Result<Target> part = editing.require(edit.address);
      part && isPart(*part) && editing.view.document().file().version > 1)
    return movePart(editing, edit, *part);

  const Result<DefId> def = editing.requireOwn(edit.address, "moved");
  if (!def) return fail(def.error());
  const Result<Destination> destination = requireDestination(editing, edit.parent);
  if (!destination) return fail(destination.error());
  const Target parent = destination->parent;
  Document& document = editing.document();
  const NodeId node = editing.nodeOf({*def});
  if (parent.def == *def || document.isBelow(parent.def, *def) ||
      (node && editing.world().contains(node, editing.nodeOf(parent)))) {
    return fail("bad-edit",
                fmt::format("{} cannot go under itself or a node below it; choose another parent than {}",
                            quote(edit.address), quote(edit.parent)),
                document.locate(*def));
  }
  const Result<KeptPlace> local = edit.keepWorld ? placeKeptUnder(editing, {*def}, parent) : KeptPlace{};
  if (!local) return fail(local.error());

  const std::string choice = choiceAdding(document, *def);
  Result<> result = makeWayForMove(editing, *def, parent.def);
  if (result) result = document.move(*def, destination->place(editing.view, edit.index, *def));
  if (result && !namesChoice(edit.parent)) warnOfOtherChoice(editing, *def, choice);
  if (result && edit.keepWorld) result = writeKeptPlace(editing, {*def}, *local);
  editing.changes.dropWrites(node, {"parent"});
  for (const char* field : {"position", "rotation", "scale"}) {
    if (edit.keepWorld) editing.changes.dropWrites(node, {field});
  }
  return result.map([&] { return Targets{{*def}}; });
}

Result<Targets> replaceNode(const Editing& editing, const Edit& edit) {
  const Result<DefId> def = editing.requireOwn(edit.address, "replaced");
  if (!def) return fail(def.error());
  return nodeArgument(editing, edit)
      .and_then([&](Value&& node) {
        return makeWayForChildren(editing, node, *def).and_then([&] {
          return replaceDefinition(editing, *def, std::move(node));
        });
      })
      .map([&] { return Targets{{*def}}; });
}

}  // namespace diorama
