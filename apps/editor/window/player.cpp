#include "window/player.hpp"

#include <QKeySequence>
#include <QScreen>
#include <QShortcut>
#include <QSize>
#include <set>
#include <string>

#include "base/convert.hpp"
#include "base/icons.hpp"

namespace diorama::editor {

Player::Player(Stage& stage, std::function<void(const Diagnostic&)> report)
    : watch_(stage),
      report_(std::move(report)),
      becameIdle_(stage.becameIdle.listen([this] { reportNewProblems(); })) {
  setStage(stage);
  setWindowIcon(makeIcon(Icon::Play, colors::kGreen));
  resize(QSize(1280, 720).boundedTo(screen()->availableSize()));
  new QShortcut(QKeySequence("Ctrl+Q"), this, [this] { close(); });
  new QShortcut(QKeySequence("F11"), this, [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
  new QShortcut(QKeySequence("F6"), this, [&stage] { stage.setPaused(!stage.game().paused()); });
  new QShortcut(QKeySequence("F7"), this, [&stage] { stage.stepOnce(); });
  reportNewProblems();
}

void Player::reportNewProblems() {
  const Diagnostics problems = stage().problems();
  std::set<std::string> known;
  for (const Diagnostic& problem : reported_) known.insert(problem.text());
  for (const Diagnostic& problem : problems) {
    if (!known.contains(problem.text())) report_(problem);
  }
  reported_ = problems;
  setWindowTitle(fileName(stage().path()) + (hasErrors(problems) ? " (has errors)" : "") + " — Diorama");
}

}  // namespace diorama::editor
