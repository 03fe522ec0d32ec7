#include "prefabs/import_dialog.hpp"

#include <QCoreApplication>
#include <QFileInfo>
#include <QHBoxLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QStringList>
#include <QVBoxLayout>
#include <diorama/value.hpp>
#include <ranges>
#include <utility>

#include "base/convert.hpp"
#include "base/long_work.hpp"
#include "base/theme.hpp"

namespace diorama::editor {
namespace {

constexpr int kImportStopMilliseconds = 1000;

QString firstNames(const Value& names) {
  constexpr std::size_t kMostNames = 20;
  QStringList shown;
  for (const Value& name : names.items() | std::views::take(kMostNames)) shown << qt(name.asString());
  return shown.join(", ") +
         (names.size() > kMostNames ? QString(" and %1 more").arg(names.size() - kMostNames) : "");
}

QStringList importReportLines(const Value& report) {
  QStringList lines{"Brought over:"};
  for (const auto& [kind, count] : report["brought"].members())
    lines << "    " + qt(kind) + ": " + qt(count.text());
  if (report["leftOut"].size() > 0) lines << "" << "Not brought over:";
  for (const auto& [kind, places] : report["leftOut"].members())
    lines << "    " + qt(kind) + QString(" (%1): ").arg(places.size()) + firstNames(places);
  const std::size_t written = report["written"].size();
  lines << "" << (written == 1 ? QString("Wrote 1 file.") : QString("Wrote %1 files.").arg(written));
  if (report["merged"].size() > 0) lines << "Merged with your edits: " + firstNames(report["merged"]);
  if (report["obsolete"].size() > 0)
    lines << "Not in this import, and left as they are: " + firstNames(report["obsolete"]);
  return lines;
}

/// A diagnostic as `--json` prints it. Any other line is shown as it is.
QString importProblemLine(const QString& line) {
  const Value json = Value::parse(line.toStdString()).value_or(Value());
  if (!json["message"].isString()) return line;
  return qt(Diagnostic{json["severity"].asString() == "error" ? Severity::Error : Severity::Warning,
                       json["code"].asString(),
                       {json["file"].asString(), json["line"].asInteger<int>().value_or(0),
                        json["column"].asInteger<int>().value_or(0)},
                       json["message"].asString()}
                .text());
}

}  // namespace

ImportDialog::ImportDialog(QWidget* parent, const QString& source, const QString& folder)
    : QDialog(parent),
      name_(QFileInfo(source).fileName()),
      heading_(plainLabel("Importing " + name_ + "…", "heading")),
      progress_(new QProgressBar),
      report_(new QPlainTextEdit),
      open_(new QPushButton("Open Scene")),
      close_(new QPushButton("Cancel")) {
  setObjectName("import");
  setWindowTitle("Import");
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(520);
  heading_->setObjectName("importHeading");
  heading_->setWordWrap(true);
  progress_->setRange(0, 0);
  progress_->setAccessibleName("Progress of the import");
  report_->setObjectName("importReport");
  report_->setAccessibleName("Report of the import");
  report_->setReadOnly(true);
  report_->hide();
  open_->setObjectName("openImported");
  open_->hide();
  close_->setObjectName("closeImport");
  connect(close_, &QPushButton::clicked, this, &QDialog::reject);
  connect(open_, &QPushButton::clicked, this, [this] {
    if (longWorkRunning()) return;
    hide();
    openWanted(scene_);
    deleteLater();
  });
  auto* buttons = new QHBoxLayout;
  buttons->addStretch();
  buttons->addWidget(open_);
  buttons->addWidget(close_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(20, 18, 20, 16);
  layout->setSpacing(10);
  layout->addWidget(heading_);
  layout->addWidget(progress_);
  layout->addWidget(report_, 1);
  layout->addLayout(buttons);

  const QString program = QCoreApplication::applicationDirPath() + "/diorama";
  connect(&process_, &QProcess::finished, this, [this](int code, QProcess::ExitStatus status) {
    finish(status == QProcess::NormalExit && code == 0);
  });
  connect(&process_, &QProcess::errorOccurred, this, [this, program](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart)
      showOutcome(name_ + " was not imported.", program + " does not start: " + process_.errorString());
  });
  process_.setStandardInputFile(QProcess::nullDevice());
  process_.start(program, {"import", "--json", "--output=" + folder, "--", source});
}

ImportDialog::~ImportDialog() {
  process_.disconnect(this);
  if (process_.state() == QProcess::NotRunning) return;
  process_.terminate();
  if (process_.waitForFinished(kImportStopMilliseconds)) return;
  process_.kill();
  process_.waitForFinished(kImportStopMilliseconds);
}

void ImportDialog::finish(bool succeeded) {
  const Value report = Value::parse(process_.readAllStandardOutput().toStdString()).value_or(Value());
  scene_ = report["scene"].asString();
  QStringList lines = report.isObject() ? importReportLines(report) : QStringList();
  const QStringList problems =
      QString::fromUtf8(process_.readAllStandardError()).split('\n', Qt::SkipEmptyParts);
  if (!lines.isEmpty() && !problems.isEmpty()) lines << "";
  for (const QString& problem : problems) lines << importProblemLine(problem);
  if (lines.isEmpty()) lines << "The importer ended without a report.";
  showOutcome(name_ + (!report.isObject() ? " was not imported."
                       : succeeded        ? " was imported."
                                          : " was imported, with errors."),
              lines.join('\n'));
  open_->setHidden(scene_.empty());
  if (!scene_.empty()) imported(scene_);
}

void ImportDialog::showOutcome(const QString& heading, const QString& report) {
  heading_->setText(heading);
  delete std::exchange(progress_, nullptr);
  report_->setPlainText(report);
  report_->show();
  close_->setText("Close");
  resize(width(), 380);
}

}  // namespace diorama::editor
