#include "physics/actors/dormant.hpp"

#include <algorithm>

namespace diorama::physics {
namespace {

constexpr std::size_t kRunLength = 32;

struct RunCollector : btDbvt::ICollide {
  using btDbvt::ICollide::Process;
  void Process(const btDbvtNode* leaf) override { runs.push_back(leaf->dataAsInt); }

  std::vector<int> runs;
};

}  // namespace

void Dormant::add(NodeId node, const Bounds& box) {
  if (!std::exchange(filling_, true)) runs_.emplace_back().nodes.reserve(kRunLength);
  Run& run = runs_.back();
  if (run.nodes.empty() || run.nodes.back().instance() != node.instance())
    byInstance_.emplace(node.instance(), static_cast<int>(runs_.size()) - 1);
  run.nodes.push_back(node);
  run.box.add(box);
  if (run.nodes.size() == kRunLength) finish();
}

void Dormant::finish() {
  if (!std::exchange(filling_, false)) return;
  Run& run = runs_.back();
  run.leaf = tree_.insert(btDbvtVolume::FromMM(toBullet(run.box.min), toBullet(run.box.max)), nullptr);
  run.leaf->dataAsInt = static_cast<int>(runs_.size()) - 1;
}

void Dormant::wake(std::vector<int> runs, std::vector<NodeId>& woken) {
  std::ranges::sort(runs);
  for (const int number : runs) {
    Run& run = runs_[number];
    if (run.leaf == nullptr) continue;
    tree_.remove(std::exchange(run.leaf, nullptr));
    std::ranges::copy(std::exchange(run.nodes, {}), std::back_inserter(woken));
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

void Dormant::clear() {
  tree_.clear();
  runs_.clear();
  byInstance_.clear();
  filling_ = false;
}

}  // namespace diorama::physics
