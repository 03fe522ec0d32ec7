/// A game as Python holds it: it may be closed or collected while its nodes live on, and threads take turns.
#pragma once

#include <pybind11/pybind11.h>

#include <diorama/game.hpp>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace diorama::python {

namespace py = pybind11;

/// It reaches Python as a DioramaError.
struct Failed : std::exception {
  explicit Failed(Error cause) : error(std::move(cause)) {}
  const char* what() const noexcept override { return error.first().message.c_str(); }

  Error error;
};

[[noreturn]] void raiseError(std::string_view code, std::string message);

template <class T>
T unwrap(Result<T> result) {
  if (!result) throw Failed(std::move(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Lets go of the GIL while it lives. Unlike pybind11's, it survives the interpreter's end.
class GilReleased {
 public:
  GilReleased() : state_(PyEval_SaveThread()) {}
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased();

 private:
  PyThreadState* state_;
};

/// Runs `work`, which must touch nothing of Python's, while other threads run.
template <class Work>
auto withoutGil(Work work) {
  const GilReleased released;
  return work();
}

/// Waits without the GIL, which the thread that has the mutex may need.
std::unique_lock<std::recursive_mutex> takeTurn(std::recursive_mutex& mutex);

struct HeardEvent {
  std::string name;
  NodeId target;
  Value data;
};

struct Session {
  std::recursive_mutex mutex;
  WorldOptions source;
  /// Null once it is closed.
  std::shared_ptr<Game> game;
  /// What has come up since Python last asked.
  Diagnostics problems;
  std::vector<HeardEvent> events;
  std::vector<Subscription> listeners;
  Subscription reporter;
};

struct NodeRef {
  std::weak_ptr<Session> session;
  NodeId id;
};

struct NodeList {
  std::weak_ptr<Session> session;
  std::vector<NodeId> ids;
};

struct SceneRef {
  std::shared_ptr<Session> session;
  SceneId id;
};

/// While it lives, this thread alone uses the game. Making one raises if the game is gone.
class Access {
 public:
  explicit Access(const std::weak_ptr<Session>& session);
  /// This also raises if the node is gone.
  explicit Access(const NodeRef& node);

  Session& session() const { return *session_; }
  Game& game() const { return *game_; }
  World& world() const { return game_->world(); }
  /// These raise for what is gone, or belongs to another game.
  NodeId idOf(const NodeRef& node) const;
  NodeId idOf(const NodeRef* node) const { return node != nullptr ? idOf(*node) : NodeId{}; }
  Scene sceneOf(const SceneRef& scene) const;

  /// A Node, or None.
  py::object wrap(NodeId node) const;
  NodeList list(std::vector<NodeId> nodes) const { return {session_, std::move(nodes)}; }
  py::object toPython(const Value& value) const;
  Value toValue(py::handle object) const;

 private:
  std::shared_ptr<Session> session_;
  std::unique_lock<std::recursive_mutex> turn_;
  std::shared_ptr<Game> game_;
};

/// Each defines its part of the module.
void bindGame(py::module_& module);
void bindCells(py::module_& module);
void bindScene(py::module_& module);
void bindNodes(py::module_& module);
void bindRenderer(py::module_& module);
void bindFiles(py::module_& module);
void bindMeshes(py::module_& module);
void bindImporting(py::module_& module);

}  // namespace diorama::python
