/// The editor's calls to the operating system, for what Qt does not offer.
#pragma once

#include <QString>
#include <cstdint>

namespace diorama::editor {

/// A number that changes when another file takes this path; 0 when there is nothing at the path.
std::uint64_t inodeOf(const QString& path);

}  // namespace diorama::editor
