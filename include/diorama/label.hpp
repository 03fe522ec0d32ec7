/// @file
/// The built-in component that marks an object for a data set; see `labelsOf`, in picture.hpp.
#pragma once

#include <string>

namespace diorama {

/// Makes a node, with all below it, one object. A node below it that has its own Label is another.
struct Label {
  /// The field `class` in a file.
  std::string className;
};

}  // namespace diorama
