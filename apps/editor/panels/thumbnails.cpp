#include "panels/thumbnails.hpp"

#include <QCryptographicHash>
#include <QDir>
#include <QFileInfo>
#include <QImage>
#include <QMetaObject>
#include <QStandardPaths>
#include <algorithm>
#include <diorama/game.hpp>
#include <diorama/renderer.hpp>
#include <diorama/script.hpp>
#include <optional>
#include <vector>

#include "base/convert.hpp"
#include "stage/stage_cells.hpp"

namespace diorama::editor {
namespace {

/// A whole level is not worth loading a second time for its icon.
constexpr qint64 kLargestPicturedScene = 256 << 10;

QString cachedPicturePath(const QFileInfo& file) {
  const QString folder = QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/thumbnails";
  QDir().mkpath(folder);
  return folder + "/" + QCryptographicHash::hash(file.filePath().toUtf8(), QCryptographicHash::Sha1).toHex() +
         ".png";
}

/// A streamed scene may not fit into memory, so its picture shows the few cells in its middle.
void loadMiddleCells(Game& game) {
  constexpr std::size_t kMostPicturedCells = 9;
  std::vector<Cell> cells = cellsFromMiddle(game.world());
  cells.resize(std::min(cells.size(), kMostPicturedCells));
  for (const Cell& cell : cells) (void)game.world().streaming().pin(cell.node);
  if (!cells.empty()) game.settle();
}

QImage drawAsset(const QFileInfo& file, std::optional<Result<Renderer>>& renderer) {
  if (file.suffix() == "json" && file.size() > kLargestPicturedScene) return {};
  Game game({.mode = Mode::Edit});
  enableLua(game);
  game.world().streaming().setOptions({.followsView = false});
  // As an instance, every asset is framed alike, on a ground against which dark and light things both show.
  const Value node =
      Value::Object{{file.suffix() == "json" ? "prefab" : "model", file.fileName().toStdString()}};
  const Value scene = Value::Object{{"env", Value::Object{{"background", "#566070"}, {"ambient", "#909090"}}},
                                    {"nodes", Value::Object{{"asset", node}}}};
  if (!game.create(file.filePath().toStdString() + ".thumbnail.json", scene.text())) return {};
  loadMiddleCells(game);
  if (game.world().bounds().empty()) return {};
  if (!renderer) renderer = Renderer::headless();
  if (!*renderer) return {};
  const RenderOptions options{
      .width = Thumbnails::kPixels, .height = Thumbnails::kPixels, .detail = Detail::Full, .shadows = false};
  const auto picture =
      (*renderer)->render(game.world(), game.world().view(1), options).and_then([&](const auto&) {
        return (*renderer)->picture();
      });
  if (!picture) return {};
  QImage image =
      QImage(picture->rgba.data(), picture->width, picture->height, QImage::Format_RGBA8888).copy();
  QStringList files;
  for (const std::string& used : game.files()) files << qt(used);
  image.setText("files", files.join('\n'));
  image.setText("stamp", Thumbnails::stampOf(files));
  return image;
}

QImage pictureOf(const QFileInfo& file, std::optional<Result<Renderer>>& renderer) {
  const QString cached = cachedPicturePath(file);
  QImage kept(cached);
  if (const QStringList files = Thumbnails::filesOf(kept);
      !files.isEmpty() && kept.text("stamp") == Thumbnails::stampOf(files))
    return kept;
  QImage picture = drawAsset(file, renderer);
  if (!picture.isNull()) picture.save(cached);
  return picture;
}

}  // namespace

Thumbnails::Thumbnails(std::function<void(const QString&, const QImage&)> ready)
    : ready_(std::move(ready)), worker_([this] { work(); }) {}

Thumbnails::~Thumbnails() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  worker_.join();
}

QStringList Thumbnails::filesOf(const QImage& picture) {
  return picture.text("files").split('\n', Qt::SkipEmptyParts);
}

QString Thumbnails::stampOf(const QStringList& files) {
  QStringList stamps;
  for (const QString& file : files) stamps << fileStamp(QFileInfo(file));
  return stamps.join(' ');
}

void Thumbnails::request(const QString& path) {
  const std::lock_guard lock(mutex_);
  waiting_ << path;
  wake_.notify_one();
}

void Thumbnails::work() {
  std::optional<Result<Renderer>> renderer;
  std::unique_lock lock(mutex_);
  for (;;) {
    wake_.wait(lock, [this] { return stopping_ || !waiting_.isEmpty(); });
    if (stopping_) return;
    const QString path = waiting_.takeFirst();
    lock.unlock();
    QMetaObject::invokeMethod(
        this, [this, path, picture = pictureOf(QFileInfo(path), renderer)] { ready_(path, picture); });
    lock.lock();
  }
}

}  // namespace diorama::editor
