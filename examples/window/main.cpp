// window SCENE: plays a scene in the host's own GLFW window. A click outlines a node, and Escape quits.
#include <GLFW/glfw3.h>

#include <cmath>
#include <diorama/game.hpp>
#include <diorama/renderer.hpp>
#include <diorama/script.hpp>
#include <iostream>

namespace {

/// The host's own drawing, over Diorama's: a bar that fills every ten seconds.
void drawTimeBar(int width, double seconds) {
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, 0, width, 12);
  glClearColor(0.2F, 0.2F, 0.2F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glScissor(0, 0, static_cast<int>(width * std::fmod(seconds / 10, 1)), 12);
  glClearColor(1, 0.6F, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glDisable(GL_SCISSOR_TEST);
}

diorama::Ray rayUnderPointer(GLFWwindow* window, const diorama::View& view) {
  glm::dvec2 pointer;
  glm::ivec2 size;
  glfwGetCursorPos(window, &pointer.x, &pointer.y);
  glfwGetWindowSize(window, &size.x, &size.y);
  return view.ray(pointer, size);
}

/// The window's context is current for as long as the renderer lives.
diorama::Result<> play(GLFWwindow* window, const char* path) {
  diorama::Game game;
  diorama::enableLua(game);
  if (const auto scene = game.open(path); !scene) return diorama::fail(scene.error());
  auto renderer = diorama::Renderer::inCurrentContext();
  if (!renderer) return diorama::fail(renderer.error());

  diorama::RenderOptions options{.framebuffer = 0};  // The window's own.
  double before = glfwGetTime();
  while (!glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS) {
    glfwPollEvents();
    const double now = glfwGetTime();
    game.advance(now - before);
    before = now;

    glfwGetFramebufferSize(window, &options.width, &options.height);
    if (options.width == 0 || options.height == 0) {  // It is minimised.
      glfwWaitEvents();
      continue;
    }
    const diorama::View view =
        game.view(static_cast<float>(options.width) / static_cast<float>(options.height));
    if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS) {
      options.selection.clear();
      if (const auto hit = game.world().pick(rayUnderPointer(window, view))) options.selection = {hit->node};
    }
    if (const auto drawn = renderer->render(game.world(), view, options); !drawn)
      return diorama::fail(drawn.error());
    drawTimeBar(options.width, game.time());
    glfwSwapBuffers(window);
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: window SCENE\n";
    return 2;
  }
  glfwSetErrorCallback([](int /*code*/, const char* message) { std::cerr << message << '\n'; });
  if (!glfwInit()) return 1;
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(960, 540, "Diorama in a host's window", nullptr, nullptr);
  if (window == nullptr) return 1;
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);
  glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
  glfwSetInputMode(window, GLFW_STICKY_MOUSE_BUTTONS, GLFW_TRUE);

  const auto played = play(window, argv[1]);
  if (!played) std::cerr << played.error().text() << '\n';
  glfwTerminate();
  return played ? 0 : 1;
}
