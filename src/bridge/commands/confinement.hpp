/// Keeps what a client names inside the project.
#pragma once

#include <diorama/scene.hpp>
#include <string>

namespace diorama::bridge {

/// Holds a workspace's edits to a folder while it lives.
class Confinement {
 public:
  Confinement(Workspace& workspace, const std::string& folder)
      : workspace_(workspace), former_(workspace.confine(Workspace::inside(folder))) {}
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement() { workspace_.confine(std::move(former_)); }

 private:
  Workspace& workspace_;
  Workspace::FileTest former_;
};

// A Confinement checks the paths that an edit spells out. The two calls below refuse, with `outside-project`,
// what could be computed into another.

/// Fails for an `$expr`, and for text that is an absolute path or holds the segment `..`.
Result<> checkArgumentText(const Value& args);
/// The same for each argument and default in an edit. It also fails for an `$expr` that stands for a path.
Result<> checkComputedPaths(const Edit& edit);

}  // namespace diorama::bridge
