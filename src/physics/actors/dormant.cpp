#include "physics/actors/dormant.hpp"

#include <algorithm>
#include <utility>

namespace diorama::physics {
namespace {

struct RunCollector : btDbvt::ICollide {
  using btDbvt::ICollide::Process;
  void Process(const btDbvtNode* leaf) override { runs.push_back(leaf->dataAsInt); }

  std::vector<int> runs;
};

}  // namespace

void Dormant::takeByParts(NodeId instance) {
  // Those that it has already could not be found by their parts.
  if (!byInstance_.contains(instance)) large_.insert(instance);
}

void Dormant::add(NodeId node, const Bounds& box) {
  if (filling_ < 0) {
    if (free_.empty()) {
      free_.push_back(static_cast<int>(runs_.size()));
      runs_.emplace_back();
    }
    filling_ = free_.back();
    free_.pop_back();
    runs_[filling_].nodes.reserve(kRunLength);
  }
  Run& run = runs_[filling_];
  if (run.nodes.empty() || run.nodes.back().instance() != node.instance())
    byInstance_.emplace(node.instance(), filling_);
  if (isByParts(node)) byPart_[node] = filling_;
  run.nodes.push_back(node);
  run.box.add(box);
  if (run.nodes.size() == kRunLength) finish();
}

void Dormant::finish() {
  if (filling_ < 0) return;
  Run& run = runs_[filling_];
  run.leaf = tree_.insert(btDbvtVolume::FromMM(toBullet(run.box.min), toBullet(run.box.max)), nullptr);
  run.leaf->dataAsInt = std::exchange(filling_, -1);
}

void Dormant::unlist(NodeId instance, int run) {
  const auto [first, end] = byInstance_.equal_range(instance);
  const auto found = std::find_if(first, end, [&](const auto& entry) { return entry.second == run; });
  if (found != end) byInstance_.erase(found);
  if (!byInstance_.contains(instance)) large_.erase(instance);
}

void Dormant::wake(std::vector<int> runs, std::vector<NodeId>& woken) {
  std::ranges::sort(runs);
  for (const int number : runs) {
    Run& run = runs_[number];
    if (run.leaf == nullptr) continue;
    tree_.remove(std::exchange(run.leaf, nullptr));
    NodeId instance;
    for (const NodeId node : std::exchange(run, {}).nodes) {
      woken.push_back(node);
      byPart_.erase(node);
      if (std::exchange(instance, node.instance()) != node.instance()) unlist(instance, number);
    }
    free_.push_back(number);
  }
  if (!runs.empty() && empty()) clear();
}

void Dormant::wakeIn(const btVector3& low, const btVector3& high, std::vector<NodeId>& woken) {
  RunCollector collector;
  tree_.collideTV(tree_.m_root, btDbvtVolume::FromMM(low, high), collector);
  wake(std::move(collector.runs), woken);
}

void Dormant::wakeAlong(const btVector3& from, const btVector3& to, const btVector3& half,
                        std::vector<NodeId>& woken) {
  std::vector<int> runs;
  std::vector<const btDbvtNode*> open{tree_.m_root};
  while (!open.empty()) {
    const btDbvtNode* node = open.back();
    open.pop_back();
    btScalar share = 1;
    btVector3 normal;
    if (node == nullptr ||
        !btRayAabb(from, to, node->volume.Mins() - half, node->volume.Maxs() + half, share, normal))
      continue;
    node->isleaf() ? runs.push_back(node->dataAsInt)
                   : void(open.insert(open.end(), {node->childs[0], node->childs[1]}));
  }
  wake(std::move(runs), woken);
}

void Dormant::wakeInstance(NodeId instance, std::vector<NodeId>& woken) {
  const auto [first, end] = byInstance_.equal_range(instance);
  if (first == end) return;
  std::vector<int> runs;
  for (auto entry = first; entry != end; ++entry) runs.push_back(entry->second);
  byInstance_.erase(first, end);
  wake(std::move(runs), woken);
}

void Dormant::wakeAt(NodeId node, std::vector<NodeId>& woken) {
  if (!isByParts(node)) return wakeInstance(node.instance(), woken);
  if (const auto found = byPart_.find(node); found != byPart_.end()) wake({found->second}, woken);
}

void Dormant::clear() {
  tree_.clear();
  runs_.clear();
  byInstance_.clear();
  free_.clear();
  large_.clear();
  byPart_.clear();
  filling_ = -1;
}

}  // namespace diorama::physics
