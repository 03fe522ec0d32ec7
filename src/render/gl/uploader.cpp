#include "render/gl/uploader.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <memory>
#include <utility>

namespace diorama::render {
namespace {

constexpr std::size_t kBytesInImagePiece = Uploader::kBytesInFrame / 4;

/// The slots of kMaterialMaps that have an image.
std::vector<int> mapsOf(const Material& material) {
  std::vector<int> slots;
  for (int slot = 0; slot < kMapCount; ++slot) {
    if ((material.*kMaterialMaps[slot].member).image) slots.push_back(slot);
  }
  return slots;
}

}  // namespace

bool Uploader::isResident(std::uint32_t batch) const {
  const Material& material = batches_.material(batches_[batch].shading);
  return geometry_.holds(batches_[batch].shape) && std::ranges::all_of(mapsOf(material), [&](int slot) {
           return textures_.holds(TextureStore::keyOf(material, slot));
         });
}

void Uploader::add(std::span<const std::uint32_t> batches) {
  for (const std::uint32_t batch : batches) {
    if (isResident(batch) || !heldBack_.insert(batch).second) continue;
    batches_.retain(batch);
    waiting_.push_back(batch);
    ++version_;
  }
}

void Uploader::letThrough(std::uint32_t batch) {
  heldBack_.erase(batch);
  batches_.release(batch);
  ++version_;
}

void Uploader::cutIntoPieces(std::uint32_t batch) {
  // Its cell has gone again.
  if (batches_.uses(batch) == 1) return letThrough(batch);
  const BatchIds ids = batches_[batch];
  if (!geometry_.holds(ids.shape) && shapesUnderWay_.insert(ids.shape).second) {
    const std::shared_ptr<const Geometry>& geometry = batches_.shape(ids.shape).geometry;
    pieces_.push_back({GeometryStore::stagedSize(*geometry),
                       [geometry](std::byte* to) { GeometryStore::stage(*geometry, to); },
                       [this, shape = ids.shape](StagedBytes bytes) {
                         geometry_.placeStaged(shape, batches_.shape(shape), bytes);
                         shapesUnderWay_.erase(shape);
                       }});
  }
  for (const int slot : mapsOf(batches_.material(ids.shading))) cutImage(ids.shading, slot);
  pieces_.push_back({.take = [this, batch](StagedBytes /*bytes*/) { letThrough(batch); }});
}

void Uploader::cutImage(std::uint32_t shading, int slot) {
  const Material& material = batches_.material(shading);
  const TextureStore::Key key = TextureStore::keyOf(material, slot);
  if (textures_.holds(key) || !imagesUnderWay_.insert(key).second) return;
  const std::shared_ptr<const Image>& image = (material.*kMaterialMaps[slot].member).image;
  const std::span<const std::byte> pixels = ImageTexture::pixelsOf(*image);
  const std::size_t row = pixels.size() / image->height;
  const std::size_t step = std::max<std::size_t>(kBytesInImagePiece / row, 1) * row;
  const auto texture = std::make_shared<ImageTexture>();
  for (std::size_t first = 0; first < pixels.size(); first += step) {
    const std::span<const std::byte> rows = pixels.subspan(first, std::min(step, pixels.size() - first));
    pieces_.push_back({rows.size(), [rows](std::byte* to) { std::memcpy(to, rows.data(), rows.size()); },
                       [this, texture, image, first, srgb = key.second](StagedBytes bytes) {
                         if (first == 0) *texture = ImageTexture(memoryStats_, *image, srgb);
                         texture->write(bytes);
                       }});
  }
  pieces_.push_back({.take = [this, texture, key, shading, slot](StagedBytes /*bytes*/) {
    textures_.keep(shading, batches_.material(shading), slot, [&] { return std::move(*texture); });
    imagesUnderWay_.erase(key);
  }});
}

void Uploader::stagePieces() {
  std::size_t size = 0;
  while (!pieces_.empty() || !waiting_.empty()) {
    if (pieces_.empty()) {
      cutIntoPieces(waiting_.front());
      waiting_.pop_front();
      continue;
    }
    if (size > 0 && pieces_.front().bytes > 0 && size + pieces_.front().bytes > kBytesInFrame) break;
    Piece& piece = staged_.emplace_back(std::move(pieces_.front()));
    pieces_.pop_front();
    piece.offset = std::exchange(size, size + piece.bytes);
  }
  if (size == 0) return takePieces();
  buffer_ = GlObject::buffer();
  glNamedBufferStorage(buffer_.name(), static_cast<GLsizeiptr>(size), nullptr,
                       GL_MAP_WRITE_BIT | GL_CLIENT_STORAGE_BIT);
  requireGl();
  auto* const mapped = static_cast<std::byte*>(
      glMapNamedBufferRange(buffer_.name(), 0, static_cast<GLsizeiptr>(size), GL_MAP_WRITE_BIT));
  if (mapped == nullptr) throw GlFailure{outOfGpuMemory().value()};
  staging_ = Task<void>([this, mapped] {
    for (const Piece& piece : staged_) {
      if (piece.stage) piece.stage(mapped + piece.offset);
    }
  });
}

void Uploader::takePieces() {
  std::vector<Piece> pieces = std::exchange(staged_, {});
  const GlObject buffer = std::exchange(buffer_, {});
  // A driver may lose what was written into a mapped buffer, as when the display changes its mode.
  if (buffer && glUnmapNamedBuffer(buffer.name()) == GL_FALSE) {
    pieces_.insert(pieces_.begin(), std::make_move_iterator(pieces.begin()),
                   std::make_move_iterator(pieces.end()));
    return;
  }
  for (const Piece& piece : pieces) piece.take({buffer.name(), piece.offset, piece.bytes});
}

void Uploader::advance() {
  if (staging_.valid()) {
    if (!staging_.ready()) return;
    staging_.get();
    takePieces();
  }
  if (busy()) stagePieces();
}

void Uploader::abandon() {
  if (!busy()) return;
  staging_ = {};
  buffer_ = {};
  staged_.clear();
  pieces_.clear();
  waiting_.clear();
  shapesUnderWay_.clear();
  imagesUnderWay_.clear();
  while (busy()) letThrough(*heldBack_.begin());
}

}  // namespace diorama::render
