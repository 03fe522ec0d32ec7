#include "building/stroke.hpp"

#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <unordered_set>
#include <utility>

#include "base/convert.hpp"
#include "stage/angles.hpp"
#include "stage/asset_files.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "stage/play_values.hpp"
#include "stage/side_effects.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

/// Gives a new node the parts of a transform that it would not have anyway.
void spellTransform(Value& node, const LocalPlace& local, const Transform& rest, int decimals) {
  const Value position = tidy(local.position, decimals);
  if (position != tidy(rest.position, decimals)) node.set("position", position);
  const Value angles = tidyAngles(local.rotation);
  if (angles != tidyAngles(rest.rotation)) node.set("eulerAngles", angles);
  const Value scale = tidy(local.scale, 5);
  const Value::Array& axes = scale.items();
  if (scale != tidy(rest.scale, 5))
    node.set("scale", axes[0] == axes[1] && axes[1] == axes[2] ? axes[0] : scale);
}

}  // namespace

NodeId placedThing(const Stage& stage, NodeId picked) { return stage.hostOf(picked.instance()).instance(); }

std::string assetSpelling(const Value& definition) {
  if (const Value* prefab = definition.find("prefab")) return prefab->asString();
  if (const Value* model = definition.find("model")) return model->asString();
  return definition["make"]["fn"].asString();
}

std::vector<NodeId> thingsIn(const Stage& stage, const Bounds& box) {
  const Vec2 size(box.size().x, box.size().z);
  const View above{{box.center().x, box.max.y, box.center().z},
                   fromEuler({-90, 0, 0}),
                   {.near = 0.001F, .far = box.size().y, .ortho = size.y}};
  const View inWorld = above.from(-stage.vicinity().origin);
  const Vec2 pixels = size * (1000 / size.y);
  std::vector<NodeId> things;
  std::unordered_set<NodeId> seen;
  for (const NodeId mesh : stage.world().pickBox(inWorld, Vec2(0), pixels, pixels, shownSurfaces(stage))) {
    if (const NodeId thing = placedThing(stage, mesh); seen.insert(thing).second) things.push_back(thing);
  }
  return things;
}

std::vector<PrefabParameter> parametersOfAsset(const Stage& stage, const std::string& path) {
  if (assetKind(path) != AssetKind::Scene) return {};
  return stage.world().prefabParameters(stage.relative(path)).value_or(std::vector<PrefabParameter>{});
}

std::unique_ptr<Stroke> Stroke::begin(Stage& stage, const Brush& brush, const std::string& verb) {
  const auto refuse = [&](const QString& why) {
    stage.notice(why);
    return nullptr;
  };
  if (brush.asset.empty()) return refuse("Click an asset under Assets, and then paint with it.");
  if (!QFileInfo::exists(qt(brush.asset)))
    return refuse(fileName(brush.asset) + " is gone. Choose another asset.");
  std::optional<Value> definition = assetNode(stage, brush.asset);
  if (!definition) return refuse(fileName(brush.asset) + " is a component, so it cannot be painted.");
  Result<ArgumentDice> dice = ArgumentDice::parse(brush.arguments, parametersOfAsset(stage, brush.asset));
  if (!dice) return refuse(qt(dice.error().first().message));
  const World& world = stage.world();
  const NodeId parent = world.alive(brush.parent) ? brush.parent : rootOf(world);
  if (const NodeId lock = lockOver(world, parent))
    return refuse(qt(world.address(lock)) + " is locked. Unlock it, or give the brush another parent.");
  if (parent && (!world.visible(parent) || stage.display.hides(world, parent)))
    return refuse(qt(world.address(parent)) + " is hidden. Show it, or give the brush another parent.");
  return std::make_unique<Stroke>(stage, verb + " " + assetKey(brush.asset), std::move(*definition),
                                  std::move(*dice), parent);
}

Stroke::Stroke(Stage& stage, const std::string& label, Value definition, ArgumentDice dice, NodeId parent)
    : stage_(stage),
      definition_(std::move(definition)),
      dice_(std::move(dice)),
      parent_(parent),
      step_(stage, label) {}

void Stroke::step(const std::function<Result<>()>& body) { failed_ = failed_ || !step_.add(body); }

Result<NodeId> Stroke::add(Vec3 point, Quat turn, float scale, NodeId group) {
  const World& world = stage_.world();
  const NodeId parent = group ? group : parent_;
  const Affine parentToWorld = world.worldMatrix(parent);
  const auto toParent = inverse(parentToWorld);
  if (!toParent) return fail("bad-edit", "The brush's parent has a scale of 0.");
  Value node = definition_;
  const Value arguments = dice_.roll(random_);
  if (arguments.size() > 0) node.set("args", arguments);
  auto known = shapes_.find(arguments.text());
  if (known == shapes_.end()) {
    Result<AssetShape> measured = measureAsset(stage_, node, false);
    if (!measured) return fail(measured.error());
    known = shapes_.emplace(arguments.text(), std::move(*measured)).first;
  }
  const AssetShape& shape = known->second;
  Transform local{shape.originOver(point, turn, scale), turn * shape.rest.rotation, shape.rest.scale * scale};
  const DVec3 position = stage_.vicinity().inNode(parent, local.position);
  if (parentToWorld != Affine{}) local = decompose(*toParent * toAffine(local));
  spellTransform(node, {position, local.rotation, local.scale}, shape.rest,
                 decimalsFor(position, parentToWorld, false));
  return stage_.apply(Edit::add("", std::move(node), parent ? world.address(parent) : ""))
      .map([this](const Edited& added) {
        ofAsset_[added.node()] = true;
        return added.node();
      });
}

Result<> Stroke::remove(NodeId node) {
  const World& world = stage_.world();
  // It may have gone with a parent.
  if (!world.alive(node) || lockAround(world, {node})) return {};
  if (const QStringList entries = choiceEntriesWithin(stage_, {node}); !entries.isEmpty()) {
    stage_.notice(entries[0] + " So the brush leaves it; select it and delete it if it should go.");
    return {};
  }
  return stage_.apply(Edit::remove(world.address(node))).map([](const Edited&) {});
}

bool Stroke::isOfAsset(NodeId thing) {
  const auto [known, isNew] = ofAsset_.try_emplace(thing);
  if (isNew) known->second = assetSpelling(stage_.world().definition(thing)) == assetSpelling(definition_);
  return known->second;
}

}  // namespace diorama::editor
