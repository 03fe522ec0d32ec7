#include "base/dialogs.hpp"

#include <QDialog>
#include <QFileDialog>
#include <QFileInfo>
#include <QHBoxLayout>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QObject>
#include <QPushButton>
#include <QVBoxLayout>
#include <QWidget>

#include "base/convert.hpp"

namespace diorama::editor {

int ask(QWidget* parent, const QString& question, const QString& detail, const QStringList& answers,
        int suggested) {
  QDialog dialog(parent);
  dialog.setObjectName("question");
  dialog.setWindowTitle("Diorama");
  dialog.setMinimumWidth(440);
  auto* layout = new QVBoxLayout(&dialog);
  layout->setContentsMargins(20, 18, 20, 16);
  layout->setSpacing(10);
  const auto addText = [&](const QString& text, const char* role) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    label->setProperty("role", role);
    layout->addWidget(label);
  };
  addText(question, "heading");
  addText(detail, "detail");

  auto* buttons = new QHBoxLayout;
  layout->addSpacing(6);
  layout->addLayout(buttons);
  buttons->addStretch();
  int chosen = static_cast<int>(answers.size()) - 1;
  for (int i = 0; i < answers.size(); ++i) {
    auto* button = new QPushButton(answers[i]);
    buttons->addWidget(button);
    button->setDefault(i == suggested);
    if (i == suggested) button->setFocus();
    QObject::connect(button, &QPushButton::clicked, &dialog, [&, i] {
      chosen = i;
      dialog.accept();
    });
  }
  dialog.exec();
  return chosen;
}

QString describe(const Diagnostics& problems) {
  constexpr qsizetype kMostLines = 8;
  QStringList lines;
  for (const Diagnostic& problem : problems) lines << qt(problem.text()).split('\n');
  if (const qsizetype more = lines.size() - kMostLines; more > 0) {
    lines = lines.mid(0, kMostLines) << QString("… and %1 more").arg(more);
  }
  return lines.join('\n');
}

void showError(QWidget* parent, const QString& summary, const Error& error) {
  ask(parent, summary, describe(error.diagnostics), {"OK"});
}

QString askText(QWidget* parent, const QString& title, const QString& label, const QString& initial) {
  QInputDialog dialog(parent);
  dialog.setWindowTitle(title);
  dialog.setLabelText(plainCaption(label));
  dialog.setTextValue(initial);
  for (QLabel* text : dialog.findChildren<QLabel*>()) text->setTextFormat(Qt::PlainText);
  for (QLineEdit* box : dialog.findChildren<QLineEdit*>()) box->setAccessibleName(label);
  return dialog.exec() == QDialog::Accepted ? dialog.textValue().trimmed() : QString();
}

std::string askScenePath(QWidget* parent, const QString& title, const std::string& suggestion) {
  QString path = QFileDialog::getSaveFileName(parent, title, qt(suggestion), "Scenes (*.json)", nullptr,
                                              QFileDialog::DontConfirmOverwrite);
  if (path.isEmpty()) return {};
  if (!path.endsWith(".json")) path += path.endsWith(".scene") ? ".json" : ".scene.json";
  // The user agrees to lose the file as it was when the question came, and not what was written to it since.
  for (QString agreed; QFileInfo::exists(path) && fileStamp(QFileInfo(path)) != agreed;) {
    const QString news = agreed.isEmpty() ? " already exists." : " has changed in the meantime.";
    agreed = fileStamp(QFileInfo(path));
    if (ask(parent, QFileInfo(path).fileName() + news, "Replacing it loses what it holds.",
            {"Replace", "Cancel"}, 1) != 0) {
      return {};
    }
  }
  return path.toStdString();
}

}  // namespace diorama::editor
