// A node's material, mesh, light and camera as C++ values.
#include <fmt/core.h>

#include <memory>

#include "core/text.hpp"
#include "world/describe.hpp"
#include "world/fields/writes.hpp"
#include "world/store/slots.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

Fields fieldsWith(const MaterialValues& m) {
  return {.material = {.unlit = m.unlit,
                       .doubleSided = m.doubleSided,
                       .color = m.color,
                       .emissive = m.emissive,
                       .roughness = m.roughness,
                       .metalness = m.metalness,
                       .opacity = m.opacity,
                       .transmission = m.transmission,
                       .ior = m.ior,
                       .clearcoat = m.clearcoat,
                       .uvScale = m.uvScale,
                       .uvOffset = m.uvOffset}};
}

Fields fieldsWith(const Light& light) {
  return {.rare = std::make_shared<RareFields>(RareFields{.light = LightFields::of(light)})};
}

Fields fieldsWith(const Camera& camera) {
  return {.rare = std::make_shared<RareFields>(RareFields{.camera = {0, camera}})};
}

/// Writes the members of the object `key` in which `wanted` differs from `now`. A member that goes back to
/// "none", such as an infinite range, has no value to write, so the write that set it is forgotten.
template <class Values>
Result<> writeDifferences(World& owner, NodeId id, const std::string& key, const std::optional<Values>& now,
                          const Values& wanted) {
  WorldState& world = owner.state();
  const NodeRef node = world.find(id);
  if (!node) return {};
  if (!now) return hasNone(world, node, key);
  const FieldSpec& object = *findField(key);
  const Value before = fieldValue(object, fieldsWith(*now));
  const Value after = fieldValue(object, fieldsWith(wanted));
  // Defaults depend on the kind, so a new kind is written with all that it uses.
  const bool newKind = before["kind"] != after["kind"];
  unsigned kind = 0;
  if constexpr (requires { wanted.kind; }) kind = static_cast<unsigned>(wanted.kind);

  Value write = Value::Object{};
  std::vector<std::pair<NodeId, FieldPath>> forgotten;
  for (const FieldSpec& member : object.members) {
    const Value& value = after[member.name.key];
    if constexpr (requires { wanted.shadows; }) {
      // Left unsaid, it follows the kind. Writing it all the same would keep an older file from being saved.
      if (member.name.key == "shadows" && wanted.shadows != now->shadows) write.set("shadows", value);
      if (member.name.key == "shadows") continue;
    }
    if ((member.kinds >> kind & 1U) == 0 ||
        (value == before[member.name.key] && (!newKind || value.isNull())))
      continue;
    // What is infinite or zero reads as null too, but stands for "none" only where that is the default.
    if (!value.isNull() || !defaultValue(member).isNull()) {
      write.set(member.name.key, value);
    } else if (fileDefinition(world, node)[key].find(member.name.key) == nullptr &&
               runTimeWrites(world, node.slot, id.part)[key].find(member.name.key) != nullptr) {
      forgotten.emplace_back(id, FieldPath{key, std::string(member.name.key)});
    } else {
      return fail("bad-value",
                  fmt::format("a file sets `{}` of {}, so it cannot be taken away while the world runs",
                              member.name.whole, quote(owner.address(id))));
    }
  }
  // A `near` of 0 is valid only beside the `ortho` that it goes with.
  if (write.find("near") != nullptr && !after["ortho"].isNull()) write.set("ortho", after["ortho"]);
  if (const Result<Fields> valid = parseField(object, write, ""); !valid)
    return fail("bad-value", valid.error().first().message);
  dropWrites(world, forgotten);
  return write.size() > 0 ? writeFields(world, node, Value::Object{{key, std::move(write)}}) : Result<>{};
}

}  // namespace

std::optional<Light> World::light(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  return ref ? lightOf(*state_->stateOf(ref).fields, state_->modelNodeOf(ref)) : std::nullopt;
}

std::optional<Camera> World::camera(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  if (!ref) return std::nullopt;
  const Fields& fields = *state_->stateOf(ref).fields;
  const ModelNode* model = state_->modelNodeOf(ref);
  if (fields.source != Source::Camera && (model == nullptr || !model->camera)) return std::nullopt;
  return fields.rare ? fields.rare->camera.value : Camera{};
}

std::optional<MaterialValues> World::material(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  if (!ref || !hasMaterial(*state_, ref)) return std::nullopt;
  const MaterialFields m = drawnMaterial(state_->stateOf(ref));
  return MaterialValues{m.color,       m.emissive,     m.roughness, m.metalness, m.opacity, m.unlit,
                        m.doubleSided, m.transmission, m.ior,       m.clearcoat, m.uvScale, m.uvOffset};
}

std::optional<NodeMesh> World::mesh(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  const Look* look = ref ? state_->stateOf(ref).look.get() : nullptr;
  if (look == nullptr) return std::nullopt;
  static const std::span<const std::string_view> kShapes = findField("mesh.kind")->choices;
  const Fields& fields = *state_->stateOf(ref).fields;
  const SlotExtra* extra = ref.isPart() ? nullptr : state_->slots.extra(ref.slot);
  const bool isShape = fields.source == Source::Mesh && state_->modelNodeOf(ref) == nullptr &&
                       (extra == nullptr || !extra->mesh);
  return NodeMesh{look->posedMesh(), look->size,
                  isShape ? kShapes[static_cast<std::size_t>(fields.mesh.kind)] : ""};
}

Result<std::vector<ModelMesh>> World::modelMeshes(const std::string& path) const {
  Assets& assets = state_->library.assets();
  return assets.model(assets.locate(path)).map([](const std::shared_ptr<const Model>& model) {
    std::vector<ModelMesh> meshes;
    std::vector<Affine> matrices;
    std::vector<glm::dmat4> exact;
    for (const ModelNode& node : model->nodes) {
      const Affine local = node.matrix.value_or(toAffine(node.local));
      matrices.push_back(node.parent < 0 ? local : matrices[node.parent] * local);
      if (!model->exactLocals.empty()) {
        const glm::dmat4& own = model->exactLocals[exact.size()];
        exact.push_back(node.parent < 0 ? own : exact[node.parent] * own);
        matrices.back() = toAffine(Mat4(exact.back()));
      }
      if (node.mesh) meshes.push_back({node.mesh, matrices.back()});
    }
    return meshes;
  });
}

Value World::extras(NodeId node) const {
  const NodeRef ref = state_->findToRead(node);
  const ModelNode* const part = ref ? state_->modelNodeOf(ref) : nullptr;
  return part != nullptr ? part->extras : Value();
}

Result<> World::setColor(NodeId node, Vec3 color) {
  const NodeRef ref = state_->find(node);
  if (ref && !hasMaterial(*state_, ref)) return hasNone(*state_, ref, "material");
  return set(node, "material.color", color);
}

Result<> World::setMaterial(NodeId node, const MaterialValues& material) {
  return writeDifferences(*this, node, "material", this->material(node), material);
}

Result<> World::setLight(NodeId node, const Light& light) {
  return writeDifferences(*this, node, "light", this->light(node), light);
}

Result<> World::setCamera(NodeId node, const Camera& camera) {
  return writeDifferences(*this, node, "camera", this->camera(node), camera);
}

}  // namespace diorama
