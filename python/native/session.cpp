#include "session.hpp"

#include <chrono>
#include <thread>

#include "values.hpp"

namespace diorama::python {

GilReleased::~GilReleased() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Python ends a daemon thread by unwinding it, which no destructor may pass on. So it waits for the
    // process's end.
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

void raiseError(std::string_view code, std::string message) {
  throw Failed(fail(code, std::move(message)).value());
}

std::unique_lock<std::recursive_mutex> takeTurn(std::recursive_mutex& mutex) {
  std::unique_lock turn(mutex, std::try_to_lock);
  if (!turn) withoutGil([&] { turn.lock(); });
  return turn;
}

Access::Access(const std::weak_ptr<Session>& session) : session_(session.lock()) {
  if (!session_) raiseError("closed", "this node's game is gone; keep the Game or the Scene in a variable");
  turn_ = takeTurn(session_->mutex);
  game_ = session_->game;
  if (!game_) raiseError("closed", "the game has been closed");
}

Access::Access(const NodeRef& node) : Access(node.session) { idOf(node); }

NodeId Access::idOf(const NodeRef& node) const {
  if (node.session.lock() != session_) raiseError("bad-value", "the node belongs to another game");
  if (!world().alive(node.id))
    raiseError("removed", "the node has been removed; test `node.alive`, or find it again");
  return node.id;
}

Scene Access::sceneOf(const SceneRef& scene) const {
  const Scene open = game_->workspace().scene(scene.id);
  if (!open) raiseError("closed", "the scene has been closed");
  return open;
}

py::object Access::wrap(NodeId node) const {
  // It is never released, since the interpreter may have ended by then.
  static py::handle type;
  if (!type) type = py::object(py::module_::import("diorama.node").attr("Node")).release();
  return node ? type(NodeRef{session_, node}) : py::object(py::none());
}

py::object Access::toPython(const Value& value) const { return python::toPython(value, this); }

Value Access::toValue(py::handle object) const { return python::toValue(object, this); }

}  // namespace diorama::python
