#include "import/record.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <diorama/files.hpp>
#include <diorama/value.hpp>

#include "import/document_text.hpp"

namespace diorama::importing {

std::string digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Result<Record> Record::read(const std::filesystem::path& folder) {
  const std::string path = folder / listPath();
  Record record;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return record;
  const Result<Value> list =
      diskFiles()->read(path).and_then([&](const std::string& text) { return Value::parse(text, path); });
  if (!list) return fail(list.error());
  for (const auto& [source, files] : list->members()) {
    for (const auto& [file, digest] : files.members()) record.files[file] = {source, digest.asString()};
  }
  return record;
}

std::string Record::text() const {
  std::map<std::string, Value> bySource;
  for (const auto& [path, file] : files) bySource[file.source].editMembers().emplace_back(path, file.digest);
  return documentText(Value::Object(bySource.begin(), bySource.end()));
}

}  // namespace diorama::importing
