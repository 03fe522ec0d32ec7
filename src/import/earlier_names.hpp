/// Gives a conversion the keys and the file names that earlier imports into the folder chose.
#pragma once

#include <diorama/import.hpp>
#include <optional>

#include "import/record.hpp"

namespace diorama::importing {

/// Nothing if the conversion has them already. `notes` gets the record's files that hold the names, by their
/// paths.
std::optional<Conversion> withEarlierNames(const Conversion& conversion, const std::filesystem::path& folder,
                                           const Record& record, std::map<std::string, std::string>& notes);

}  // namespace diorama::importing
