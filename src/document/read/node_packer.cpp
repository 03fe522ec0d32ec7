#include "document/read/node_packer.hpp"

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <span>
#include <utility>

#include "core/platform/pages.hpp"
#include "document/storage/key_table.hpp"

namespace diorama {
namespace {

constexpr std::size_t kLongestPacked = std::numeric_limits<std::uint8_t>::max();

}  // namespace

void NodePacker::reserveFor(std::size_t bytes) {
  // Few nodes are shorter than this. What is reserved and never written costs no memory.
  const std::size_t count = bytes / 48 + 4;
  packed_.nodes.reserve(count);
  packed_.transforms.reserve(count * 5);
  out_.keyHashes.reserve(count);
  out_.traits.reserve(count);
  styles_.reserve(count / 2);
}

void NodePacker::prefaultFor(std::size_t count) {
  std::vector<PackedNode>& nodes = packed_.nodes;
  prefault(nodes.data() + nodes.size(),
           std::min(count, nodes.capacity() - nodes.size()) * sizeof(PackedNode));
}

void NodePacker::markMisfit(Open& node) {
  if (node.misfit >= 0) return;
  node.misfit = static_cast<std::int32_t>(misfits_.size());
  misfits_.push_back({node.id, node.holder, node.key, {.keyAt = node.range.keyAt - node.range.begin}});
}

NodePacker::Open NodePacker::open(Open* parent, std::int32_t holder, std::string_view key, std::size_t begin,
                                  std::size_t keyAt) {
  Open node{.id = static_cast<DefId>(packed_.nodes.size()),
            .range = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(keyAt)},
            .holder = holder,
            .key = key,
            .firstCut = cuts_.size()};
  if (constexpr DefId kStride = 8192; node.id > 0 && node.id % kStride == 0) prefaultFor(kStride);
  PackedNode& packed = packed_.nodes.emplace_back();
  packed.begin = node.range.begin;
  if (parent != nullptr) {
    packed.parent = parent->id;
    packed.previous = std::exchange(parent->lastChild, node.id);
    if (packed.previous != kNoDef) packed_.nodes[packed.previous].next = node.id;
  }
  const bool inPlace = !key.empty() && key.data() == text_.data() + keyAt + 1;
  if (inPlace && holder < 0 && std::max(key.size(), keyAt - begin) <= kLongestPacked) {
    packed.leadLength = static_cast<std::uint8_t>(keyAt - begin);
    packed.keyLength = static_cast<std::uint8_t>(key.size());
  } else {
    if (!inPlace)
      node.key = key.empty()
                     ? ""
                     : std::string_view(*out_.decodedKeys.emplace_back(std::make_unique<std::string>(key)));
    markMisfit(node);
  }
  out_.keyHashes.push_back(hashText(key));
  out_.traits.push_back(0);
  return node;
}

void NodePacker::setTransform(const Open& open, const Fields& fields) {
  PackedNode& node = packed_.nodes[open.id];
  std::vector<float>& numbers = packed_.transforms;
  node.transformAt = static_cast<std::uint32_t>(numbers.size());
  const auto& [position, rotation, scale] = static_cast<const Transform&>(fields.transform);
  if ((fields.set & Fields::kPosition) != 0) {
    node.flags |= PackedNode::kPosition;
    for (const float part : {position.x, position.y, position.z}) numbers.push_back(part);
  }
  if ((fields.set & Fields::kRotation) != 0) {
    node.flags |= PackedNode::kRotation;
    for (const float part : {rotation.w, rotation.x, rotation.y, rotation.z}) numbers.push_back(part);
  }
  if ((fields.set & Fields::kScale) != 0) {
    node.flags |= PackedNode::kScale;
    for (const float part : {scale.x, scale.y, scale.z}) numbers.push_back(part);
  }
  if (fields.transform.rest != ExactTransform().rest) {
    node.flags |= PackedNode::kRest;
    for (const float part : fields.transform.rest) numbers.push_back(part);
  }
}

void NodePacker::close(Open& node, std::uint32_t style, bool warns) {
  PackedNode& packed = packed_.nodes[node.id];
  const std::span<const Cut> cuts = std::span(cuts_).subspan(node.firstCut);
  packed.end = node.range.end;
  packed.style = style;
  out_.traits[node.id] = styles_.traits(style);
  if (node.lastChild != kNoDef) {
    packed.flags |= PackedNode::kHasChildren;
    packed_.nodes[node.id + 1].previous = node.lastChild;
  }

  const bool plainCuts = cuts.empty() || (cuts.size() == 1 && cuts[0].holder < 0 &&
                                          node.lastChild != kNoDef && cuts[0].begin == cuts[0].brace + 1);
  const std::size_t tail = node.range.end - node.range.valueEnd;
  if (node.misfit < 0 && !warns && plainCuts && tail <= kLongestPacked) {
    packed.tailLength = static_cast<std::uint8_t>(tail);
  } else {
    markMisfit(node);
    Entry& entry = misfits_[node.misfit].entry = entryOf(text_, node.range, cuts);
    entry.warns = warns;
  }
  cuts_.resize(node.firstCut);
}

void NodePacker::append(Open& parent, NodePacker other, const Open& theirs) {
  std::vector<PackedNode>& nodes = packed_.nodes;
  const auto first = static_cast<DefId>(nodes.size());
  const auto idOf = [&](DefId id) { return id == kNoDef ? kNoDef : id == 0 ? parent.id : id + first - 1; };
  const auto firstNumber = static_cast<std::uint32_t>(packed_.transforms.size());
  const std::vector<std::uint32_t> styles = styles_.merge(std::move(other.styles_));
  prefaultFor(other.packed_.nodes.size());
  for (PackedNode node : std::span(other.packed_.nodes).subspan(1)) {
    node.parent = idOf(node.parent);
    node.previous = idOf(node.previous);
    node.next = idOf(node.next);
    node.style = styles[node.style];
    node.transformAt += firstNumber;
    nodes.push_back(node);
  }
  nodes[first].previous = std::exchange(parent.lastChild, idOf(theirs.lastChild));
  nodes[nodes[first].previous].next = first;
  for (Misfit& misfit : other.misfits_) misfit.id = idOf(misfit.id);

  const auto take = [](auto& to, auto& from, std::ptrdiff_t skipped) {
    to.insert(to.end(), std::make_move_iterator(from.begin() + skipped), std::make_move_iterator(from.end()));
  };
  take(packed_.transforms, other.packed_.transforms, 0);
  take(misfits_, other.misfits_, 1);
  take(out_.keyHashes, other.out_.keyHashes, 1);
  take(out_.traits, other.out_.traits, 1);
  take(out_.decodedKeys, other.out_.decodedKeys, 0);
}

ParsedNodes NodePacker::finish() && {
  packed_.styles = std::move(styles_).finish();
  // A node that was never closed has style 0.
  if (packed_.styles.empty()) packed_.styles.emplace_back();
  NodeTable& table = out_.nodes = NodeTable(text_, std::move(packed_));
  for (Misfit& misfit : misfits_) {
    const Definition packed = table[misfit.id];
    UnpackedNode node{packed, packed.fields, table.transform(misfit.id), std::move(misfit.entry)};
    node.key = misfit.key;
    node.holder = misfit.holder;
    table.replace(misfit.id, std::move(node));
  }
  return std::move(out_);
}

}  // namespace diorama
