/// The models whose clips play on other models.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "assets/assets.hpp"

namespace diorama {

using SharedClips = std::shared_ptr<const std::vector<Clip>>;

class ClipLenders {
 public:
  explicit ClipLenders(Assets& assets) : assets_(assets) {}

  /// The clips of the model at `path`, made for `model` once. It fails if that file does not load, or if its
  /// clips move nothing of `model`.
  const Result<SharedClips>& clips(std::string_view path, const Model& model);
  /// The files that have been read for their clips.
  const std::set<std::string>& files() const { return files_; }
  /// Makes the next call of `clips` look at its file again.
  void clear() { made_.clear(); }

 private:
  Result<SharedClips> make(const std::string& path, const Model& model);

  Assets& assets_;
  /// By the borrower's Model::serial, and then by the path.
  std::map<std::uint64_t, std::map<std::string, Result<SharedClips>, std::less<>>> made_;
  std::set<std::string> files_;
};

}  // namespace diorama
