#include "compose/clip_lenders.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assets/animation/borrowed_clips.hpp"
#include "core/text.hpp"

namespace diorama {

const Result<SharedClips>& ClipLenders::clips(std::string_view path, const Model& model) {
  auto& byPath = made_[model.serial];
  const auto known = byPath.find(path);
  return (known != byPath.end() ? known : byPath.emplace(path, make(std::string(path), model)).first)->second;
}

Result<SharedClips> ClipLenders::make(const std::string& path, const Model& model) {
  files_.insert(path);
  const auto lender = assets_.model(assets_.locate(path));
  if (!lender)
    return fail("unknown-clip", fmt::format("the clips of {} cannot be read: {}", quote(path),
                                            lender.error().first().message));
  files_.insert((*lender)->files.begin(), (*lender)->files.end());
  auto clips = std::make_shared<const std::vector<Clip>>(borrowClips(**lender, model));
  if (!clips->empty() &&
      std::ranges::all_of(*clips, [](const Clip& clip) { return clip.channels.empty(); })) {
    return fail(
        "unknown-clip",
        fmt::format("the clips of {} move no node that has a namesake in this model; give the bones of both "
                    "files the same names",
                    quote(path)));
  }
  return clips;
}

}  // namespace diorama
