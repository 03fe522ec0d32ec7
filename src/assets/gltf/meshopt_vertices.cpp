// Version 1 of meshopt's codec for vertices, by appendix A of KHR_meshopt_compression.
#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "assets/gltf/compression.hpp"

namespace diorama {
namespace {

constexpr std::size_t kDeltasInGroup = 16;
constexpr std::size_t kMostInBlock = 256;

/// Reads the deltas of one byte of each element in a block.
class DeltaReader {
 public:
  explicit DeltaReader(std::string_view data) : data_(data) {}

  /// Whether all the data was read, and no more.
  bool finished() const { return at_ == data_.size(); }
  bool overran() const { return at_ > data_.size(); }
  /// Past the end it gives zeros.
  std::uint8_t next() { return at_++ < data_.size() ? static_cast<std::uint8_t>(data_[at_ - 1]) : 0; }

  /// `deltas` has room for `count` rounded up to whole groups.
  void read(unsigned control, std::size_t count, std::span<std::uint8_t> deltas) {
    if (control >= 2) {
      for (std::uint8_t& delta : deltas.first(count)) delta = control == 3 ? next() : 0;
      return;
    }
    const std::size_t groups = (count + kDeltasInGroup - 1) / kDeltasInGroup;
    std::array<std::uint8_t, kMostInBlock / kDeltasInGroup / 4> header{};
    for (std::size_t i = 0; i < (groups + 3) / 4; ++i) header[i] = next();
    for (std::size_t group = 0; group < groups; ++group) {
      constexpr std::array<unsigned, 5> kBits{0, 1, 2, 4, 8};
      readGroup(kBits[control + (header[group / 4] >> (group % 4 * 2) & 3U)],
                deltas.subspan(group * kDeltasInGroup, kDeltasInGroup));
    }
  }

 private:
  void readGroup(unsigned bits, std::span<std::uint8_t> deltas) {
    if (bits == 0 || bits == 8) {
      for (std::uint8_t& delta : deltas) delta = bits == 8 ? next() : 0;
      return;
    }
    const unsigned allSet = (1U << bits) - 1;
    std::uint8_t byte = 0;
    for (unsigned i = 0; i < kDeltasInGroup; ++i) {
      const unsigned offset = i * bits % 8;
      if (offset == 0) byte = next();
      // Single bits start from the low end of their byte, and wider fields from the high end.
      deltas[i] = byte >> (bits == 1 ? offset : 8 - bits - offset) & allSet;
    }
    for (std::uint8_t& delta : deltas) {
      if (delta == allSet) delta = next();
    }
  }

  std::string_view data_;
  std::size_t at_ = 0;
};

/// Adds zigzag deltas of `bits` bits each to the numbers of that size in `before`.
std::uint32_t addZigzags(std::uint32_t before, std::uint32_t deltas, unsigned bits) {
  const std::uint32_t mask = (1U << bits) - 1;
  std::uint32_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    const std::uint32_t zigzag = deltas >> shift & mask;
    sum |= (((before >> shift) + ((zigzag & 1U) != 0 ? ~(zigzag >> 1U) : zigzag >> 1U)) & mask) << shift;
  }
  return sum;
}

}  // namespace

bool decodeMeshoptVertices(std::string_view packed, std::size_t stride, std::string& out) {
  constexpr std::size_t kLeastTail = 24;
  const std::size_t channels = stride / 4;
  const std::size_t tail = std::max(stride + channels, kLeastTail);
  if (packed.size() < 1 + tail) return false;
  const std::string_view modes = packed.substr(packed.size() - channels);
  if (std::ranges::any_of(modes, [](unsigned char mode) { return mode > 1 && (mode & 15U) != 2; }))
    return false;
  std::vector<std::uint32_t> last(channels);
  std::memcpy(last.data(), packed.data() + packed.size() - channels - stride, stride);

  DeltaReader reader(packed.substr(1, packed.size() - 1 - tail));
  const std::size_t blockSize = std::min(8192 / stride / kDeltasInGroup * kDeltasInGroup, kMostInBlock);
  std::vector<std::uint8_t> controls(channels);
  std::array<std::array<std::uint8_t, kMostInBlock>, 4> planes{};
  for (std::size_t first = 0; first < out.size() / stride && !reader.overran(); first += blockSize) {
    const std::size_t count = std::min(blockSize, out.size() / stride - first);
    for (std::uint8_t& control : controls) control = reader.next();
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (unsigned byte = 0; byte < 4; ++byte)
        reader.read(controls[channel] >> (byte * 2) & 3U, count, planes[byte]);
      const auto mode = static_cast<std::uint8_t>(modes[channel]);
      std::uint32_t& value = last[channel];
      for (std::size_t i = 0; i < count; ++i) {
        const auto deltas =
            std::bit_cast<std::uint32_t>(std::array{planes[0][i], planes[1][i], planes[2][i], planes[3][i]});
        value =
            mode < 2 ? addZigzags(value, deltas, mode == 0 ? 8 : 16) : value ^ std::rotr(deltas, mode >> 4U);
        std::memcpy(&out[(first + i) * stride + channel * 4], &value, 4);
      }
    }
  }
  return reader.finished();
}

}  // namespace diorama
