// A glTF file's animations, with the channels of KHR_animation_pointer.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "assets/gltf/accessor.hpp"
#include "assets/gltf/codes.hpp"
#include "assets/gltf/nodes.hpp"
#include "assets/material_table.hpp"

namespace diorama {
namespace {

/// A pointer such as "/nodes/3/rotation", in its three parts.
struct GltfPointer {
  std::string_view list;
  std::size_t index = 0;
  std::string_view path;

  static GltfPointer of(std::string_view text) {
    const std::size_t slash = text.find('/', 1);
    if (!text.starts_with('/') || slash == std::string_view::npos) return {};
    GltfPointer pointer{text.substr(1, slash - 1)};
    const auto [end, error] =
        std::from_chars(text.data() + slash + 1, text.data() + text.size(), pointer.index);
    const std::string_view rest = text.substr(end - text.data());
    if (error != std::errc() || !rest.starts_with('/')) return {};
    pointer.path = rest.substr(1);
    return pointer;
  }
};

class ClipReader {
 public:
  ClipReader(const GltfFile& file, const NodeOrder& order, Model& model, GltfNotes& notes)
      : file_(file), order_(order), model_(model), notes_(notes) {}

  /// Channels that change nothing of the default scene are left out.
  void read(const Json& json, Clip& clip) {
    clip.name = notes_.nameOf(json);
    const std::vector<Json> samplers = json["samplers"].items();
    for (const Json& channelJson : json["channels"].items()) {
      notes_.attempt("the channel is left out", [&] {
        std::optional<Channel> channel = channelTo(channelJson["target"]);
        if (!channel) return;
        readKeys(channelJson["sampler"].in(samplers), *channel);
        clip.duration = std::max(clip.duration, channel->times.back());
        clip.channels.push_back(std::move(*channel));
      });
    }
  }

 private:
  struct MaterialUse {
    int node = 0;
    const Material* material = nullptr;
  };

  std::optional<Channel> channelTo(const Json& target) {
    const std::string_view path = target["path"].string();
    if (path != "pointer")
      return target["node"] ? nodeChannel(target["node"].in(order_.partOf), path) : std::nullopt;
    const Json written = target.at("extensions/KHR_animation_pointer/pointer");
    const GltfPointer pointer = GltfPointer::of(written.string());
    const auto factor = std::ranges::find(materialFactors(), pointer.path, &MaterialFactor::gltfPath);
    const bool isOfNode = pointer.list == "nodes" && std::ranges::count(kGltfChannelPaths, pointer.path) > 0;
    if (!isOfNode && (pointer.list != "materials" || factor == materialFactors().end())) {
      notes_.ignored.insert(
          fmt::format("KHR_animation_pointer for {}",
                      written.string().substr(written.string().rfind('/') + 1).substr(0, 100)));
      return std::nullopt;
    }
    if (pointer.index >= (isOfNode ? file_.nodes : file_.materials).size())
      written.refuse("points at nothing");
    if (isOfNode) return nodeChannel(order_.partOf[pointer.index], pointer.path);
    return factorChannel(
        {static_cast<int>(pointer.index), static_cast<std::size_t>(factor - materialFactors().begin())});
  }

  std::optional<Channel> nodeChannel(int node, std::string_view path) {
    const auto* found = std::ranges::find(kGltfChannelPaths, path);
    if (node < 0 || found == kGltfChannelPaths.end()) return std::nullopt;
    const auto target = static_cast<ChannelTarget>(found - kGltfChannelPaths.begin());
    if (target == ChannelTarget::Weights && model_.nodes[node].weights.empty()) return std::nullopt;
    if (target == ChannelTarget::Visible && !model_.nodes[node].visible) model_.nodes[node].visible = true;
    return Channel{node, target};
  }

  std::optional<Channel> factorChannel(FactorId id) {
    if (!uses_) findMaterialUses();
    const auto use = uses_->find(id.material);
    if (use == uses_->end()) return std::nullopt;
    model_.animatedFactors[id] = materialFactors()[id.factor].of(*use->second.material);
    return Channel{.node = use->second.node, .target = ChannelTarget::MaterialFactor, .factor = id};
  }

  void findMaterialUses() {
    uses_.emplace();
    for (int node = 0; node < std::ssize(model_.nodes); ++node) {
      const auto note = [&](const std::shared_ptr<const Mesh>& mesh) {
        for (const Primitive& primitive : mesh->primitives)
          uses_->try_emplace(primitive.material.inFile.index, MaterialUse{node, &primitive.material});
      };
      if (model_.nodes[node].mesh) note(model_.nodes[node].mesh);
      std::ranges::for_each(model_.nodes[node].variantMeshes, note);
    }
  }

  void readKeys(const Json& sampler, Channel& channel) const {
    const auto* interpolation =
        std::ranges::find(kGltfInterpolations, sampler["interpolation"].string("LINEAR"));
    if (interpolation == kGltfInterpolations.end())
      sampler["interpolation"].refuse("is not STEP, LINEAR or CUBICSPLINE");
    channel.interpolation = static_cast<Interpolation>(interpolation - kGltfInterpolations.begin());

    channel.times = Accessor::at(file_, sampler["input"]).readFlat(1);
    if (channel.times.empty()) sampler["input"].refuse("has no keys");
    if (!std::ranges::is_sorted(channel.times)) sampler["input"].refuse("has times that run backwards");

    const Accessor output = Accessor::at(file_, sampler["output"]);
    const std::size_t needed =
        channel.times.size() *
        (channel.target == ChannelTarget::Weights ? model_.nodes[channel.node].weights.size() : 1) *
        (channel.interpolation == Interpolation::CubicSpline ? 3 : 1);
    if (output.count != needed)
      sampler["output"].refuse(fmt::format("has {} values, not {}", output.count, needed));
    channel.values = output.readFlat(gltfOutputWidth(channel));
    if (channel.target != ChannelTarget::Visible) return;
    for (float& value : channel.values) value = value != 0 ? 1 : 0;
  }

  const GltfFile& file_;
  const NodeOrder& order_;
  Model& model_;
  GltfNotes& notes_;
  /// The first use of each material, by its index in the file. It is made when a channel first needs it.
  std::optional<std::map<int, MaterialUse>> uses_;
};

}  // namespace

void readGltfClips(const GltfFile& file, const NodeOrder& order, Model& model, GltfNotes& notes) {
  ClipReader reader(file, order, model, notes);
  notes.attempt("the model has no clips", [&] {
    // A clip that fails keeps its place, so that `[N]` names the same one as in the file.
    for (const Json& json : file.root["animations"].items())
      notes.attempt("the clip is empty", [&] { reader.read(json, model.clips.emplace_back()); });
  });
}

}  // namespace diorama
