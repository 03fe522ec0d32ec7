#include "assets/animation/borrowed_clips.hpp"

#include <map>
#include <string>

#include "assets/animation/keyframes.hpp"
#include "assets/gltf/part_names.hpp"

namespace diorama {
namespace {

std::map<std::string, std::vector<int>> nodesByName(const Model& model) {
  std::map<std::string, std::vector<int>> nodes;
  for (int node = 0; node < std::ssize(model.nodes); ++node)
    nodes[partNameOf(model.nodes[node].segment)].push_back(node);
  nodes.erase("");
  return nodes;
}

}  // namespace

std::vector<Clip> borrowClips(const Model& lender, const Model& model) {
  std::vector<int> counterparts(lender.nodes.size(), -1);
  std::map<std::string, std::vector<int>> own = nodesByName(model);
  for (const auto& [name, nodes] : nodesByName(lender)) {
    const std::vector<int>& others = own[name];
    for (std::size_t i = 0; i < std::min(nodes.size(), others.size()); ++i)
      counterparts[nodes[i]] = others[i];
  }
  std::vector<Clip> clips;
  for (const Clip& lent : lender.clips) {
    Clip& clip = clips.emplace_back(Clip{lent.name, lent.duration});
    for (const Channel& channel : lent.channels) {
      const int node = counterparts[channel.node];
      if (node < 0 || channel.target == ChannelTarget::MaterialFactor ||
          (channel.target == ChannelTarget::Weights && widthOf(channel) != model.nodes[node].weights.size()))
        continue;
      clip.channels.emplace_back(channel).node = node;
    }
  }
  return clips;
}

}  // namespace diorama
