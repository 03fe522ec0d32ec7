/// Runs `diorama import`, and shows its report. The window stays in use meanwhile.
#pragma once

#include <QDialog>
#include <QProcess>
#include <QString>
#include <functional>
#include <string>

class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace diorama::editor {

class ImportDialog : public QDialog {
 public:
  /// It starts at once, and deletes itself when it is closed. Closing it early stops the import.
  ImportDialog(QWidget* parent, const QString& source, const QString& folder);
  ~ImportDialog() override;

  /// Each is given the path of the main scene.
  std::function<void(const std::string&)> imported;
  std::function<void(const std::string&)> openWanted;

 private:
  void finish(bool succeeded);
  void showOutcome(const QString& heading, const QString& report);

  QString name_;
  std::string scene_;
  QProcess process_;
  QLabel* heading_;
  QProgressBar* progress_;
  QPlainTextEdit* report_;
  QPushButton* open_;
  QPushButton* close_;
};

}  // namespace diorama::editor
