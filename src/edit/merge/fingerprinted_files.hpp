/// The files of a version that can be compared without reading them, as those of a commit can.
#pragma once

#include <diorama/files.hpp>
#include <string>

namespace diorama::merging {

class FingerprintedFiles : public FileSource {
 public:
  /// Equal for files with the same bytes; "" when it is not known.
  virtual std::string fingerprint(const std::string& path) const = 0;
};

}  // namespace diorama::merging
