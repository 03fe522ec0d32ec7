/// How `diorama-import-model` hands its outcome to `diorama`: one line of JSON, and then the files' bytes.
#pragma once

#include <diorama/import.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace diorama {

/// It carries no `copies`, and of a diagnostic's place only the file.
std::string packConversion(const Result<Conversion>& outcome);

/// Nothing if the bytes are not all that `packConversion` gave.
std::optional<Result<Conversion>> unpackConversion(std::string_view bytes);

}  // namespace diorama
