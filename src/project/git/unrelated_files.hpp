/// Two branches can each put a different file at one path. Git then asks for a merge with an empty base,
/// which would give every instance of either file the nodes of both.
#pragma once

#include <diorama/merge.hpp>
#include <span>
#include <string>

namespace diorama {

/// Whether the base is empty, and ours and theirs both have nodes but share no key.
bool areUnrelatedFiles(std::span<const SceneVersion> versions);

/// The conflict to report for unrelated files, with advice on resolving it.
Failure unrelatedFiles(const std::string& name);

}  // namespace diorama
