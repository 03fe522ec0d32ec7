#include "assets/gltf/extensions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/value.hpp>

#include "assets/gltf/compression.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

bool isSupportedExtension(std::string_view name) {
  // Of KHR_texture_basisu only the fallback image is read; the reader of materials reports one that is
  // missing.
  static constexpr auto kSupported = std::to_array<std::string_view>({kDracoExtension,
                                                                      "EXT_mesh_gpu_instancing",
                                                                      "EXT_meshopt_compression",
                                                                      "EXT_texture_webp",
                                                                      "KHR_animation_pointer",
                                                                      "KHR_lights_punctual",
                                                                      "KHR_materials_clearcoat",
                                                                      "KHR_materials_emissive_strength",
                                                                      "KHR_materials_ior",
                                                                      "KHR_materials_pbrSpecularGlossiness",
                                                                      "KHR_materials_sheen",
                                                                      "KHR_materials_specular",
                                                                      "KHR_materials_transmission",
                                                                      "KHR_materials_unlit",
                                                                      "KHR_materials_variants",
                                                                      "KHR_materials_volume",
                                                                      "KHR_mesh_quantization",
                                                                      "KHR_meshopt_compression",
                                                                      "KHR_node_visibility",
                                                                      "KHR_texture_basisu",
                                                                      "KHR_texture_transform"});
  return std::ranges::count(kSupported, name) > 0;
}

/// Whether the extension is known to leave the shapes as they are.
bool leavesShapesAlone(std::string_view extension) {
  static constexpr auto kFamilies =
      std::to_array<std::string_view>({"KHR_materials_", "EXT_materials_", "ADOBE_materials_", "KHR_texture_",
                                       "EXT_texture_", "MSFT_texture_", "KHR_xmp"});
  return std::ranges::any_of(kFamilies,
                             [&](std::string_view family) { return extension.starts_with(family); });
}

/// Whether the model would be the same if this use of an extension were read.
bool changesNothing(std::string_view name, const Json& use) {
  struct Switch {
    std::string_view extension;
    std::string_view key;
    Value off;
  };
  static const auto kSwitches =
      std::to_array<Switch>({{"KHR_materials_anisotropy", "anisotropyStrength", 0},
                             {"KHR_materials_diffuse_transmission", "diffuseTransmissionFactor", 0},
                             {"KHR_materials_dispersion", "dispersion", 0},
                             {"KHR_materials_iridescence", "iridescenceFactor", 0},
                             {"KHR_node_hoverability", "hoverable", true},
                             {"KHR_node_selectability", "selectable", true}});
  if (!use.isObject()) return false;
  const auto* known = std::ranges::find(kSwitches, name, &Switch::extension);
  if (known == kSwitches.end()) return use.members().empty();
  return !use[known->key] || Value::parse(use[known->key].text()).value_or(Value()) == known->off;
}

void noteIgnoredExtensions(const Json& json, GltfNotes& notes) {
  if (json.isArray()) {
    for (const Json& item : json.items()) noteIgnoredExtensions(item, notes);
  }
  if (!json.isObject()) return;
  for (const auto& [key, member] : json.members()) {
    if (key != "extensions" || !member.isObject()) {
      if (key != "extras") noteIgnoredExtensions(member, notes);
      continue;
    }
    for (const auto& [name, use] : member.members()) {
      if (isSupportedExtension(name)) {
        noteIgnoredExtensions(use, notes);
      } else if (!changesNothing(name, use)) {
        notes.ignored.emplace(name.substr(0, 100));
      }
    }
  }
}

}  // namespace

void checkGltfExtensions(const Json& root, GltfNotes& notes) {
  bool listsOthers = false;
  for (const Json& entry : root["extensionsRequired"].items()) {
    const std::string_view name = entry.string();
    if (isSupportedExtension(name)) continue;
    listsOthers = true;
    if (!leavesShapesAlone(name))
      throw GltfFault{entry,
                      fmt::format("is {}, which is not supported; export the model without it", quote(name))};
  }
  notes.attempt("it is passed over", [&] {
    for (const Json& entry : root["extensionsUsed"].items())
      listsOthers = listsOthers || !isSupportedExtension(entry.string());
  });
  // A file must list what it uses, which spares most of them the whole walk. Exporters do forget a
  // material's.
  noteIgnoredExtensions(listsOthers ? root : root["materials"], notes);
}

}  // namespace diorama
