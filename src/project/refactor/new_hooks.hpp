#pragma once

#include <diorama/files.hpp>

#include "document/document.hpp"

namespace diorama {

/// Fails with `changes-meaning` if a script that an older file names has a `start` or an `on` that would be a
/// hook in version 2. It goes by the script's text.
Result<> checkNoNewHooks(const Document& document, const FileSource& files);

}  // namespace diorama
