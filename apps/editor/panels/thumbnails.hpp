/// Small pictures of scenes and models, drawn on a thread of their own and kept in the user's cache folder.
#pragma once

#include <QObject>
#include <QString>
#include <QStringList>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

class QImage;

namespace diorama::editor {

class Thumbnails : public QObject {
 public:
  static constexpr int kPixels = 160;

  /// `ready` is called on this thread, with a null picture for a file that shows nothing.
  explicit Thumbnails(std::function<void(const QString& path, const QImage& picture)> ready);
  ~Thumbnails() override;

  /// The files that a picture shows: the asset, and all that it uses. None for a null picture.
  static QStringList filesOf(const QImage& picture);
  /// It changes when one of the files does.
  static QString stampOf(const QStringList& files);

  void request(const QString& path);

 private:
  void work();

  std::function<void(const QString&, const QImage&)> ready_;
  std::mutex mutex_;
  std::condition_variable wake_;
  QStringList waiting_;
  bool stopping_ = false;
  std::thread worker_;
};

}  // namespace diorama::editor
