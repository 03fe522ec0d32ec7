// The suite starts itself again under Xvfb, so that it never takes over a desktop.
#include <unistd.h>

#include <QApplication>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "base/theme.hpp"
#include "support/support.hpp"
#include "view/scene_view.hpp"

int main(int argc, char** argv) {
  if (std::getenv("DIORAMA_TEST_DISPLAY") == nullptr) {
    setenv("DIORAMA_TEST_DISPLAY", "xvfb", 1);
    setenv("QT_QPA_PLATFORM", "xcb", 1);
    std::vector<const char*> words{"xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x800x24"};
    words.insert(words.end(), argv, argv + argc + 1);
    execvp(words[0], const_cast<char**>(words.data()));
    std::perror("xvfb-run");
    return 1;
  }
  testing::InitGoogleMock(&argc, argv);
  const diorama::test::TempFolder home;
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"}) {
    setenv(name, home.root().c_str(), 1);
  }
  diorama::editor::prepareOpenGl();
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  std::setlocale(LC_NUMERIC, "C");
  QApplication::setOrganizationName("diorama");
  QApplication::setApplicationName("editor");
  diorama::editor::applyTheme();
  return RUN_ALL_TESTS();
}
