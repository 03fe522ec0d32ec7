#include "assets/pack/zip.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <cstdio>

#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"

namespace diorama {
namespace {

using ZipSource = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;

ZipSource zipSourceOf(std::string_view bytes) {
  return {zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free};
}

Result<zip_t*> openZipSource(const ZipSource& source, int flags) {
  zip_error_t error;
  zip_error_init(&error);
  zip_t* const archive = zip_open_from_source(source.get(), flags, &error);
  std::string cause = zip_error_code_zip(&error) == ZIP_ER_NOZIP    ? "it is cut short, or is no zip archive"
                      : zip_error_code_zip(&error) == ZIP_ER_EXISTS ? "two entries have one name"
                                                                    : zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive == nullptr) return fail("bad-asset", std::move(cause));
  zip_source_keep(source.get());
  return archive;
}

Failure badEntry(std::string_view name, std::string_view complaint, std::string_view code = "bad-asset") {
  return fail(code, fmt::format("the entry {} {}", quote(name), complaint));
}

bool addZipEntry(zip_t* archive, const ZipEntry& entry) {
  ZipSource content = zipSourceOf(entry.bytes);
  const zip_int64_t added = zip_file_add(archive, entry.name.c_str(), content.get(), ZIP_FL_ENC_UTF_8);
  if (added < 0) return false;
  zip_source_keep(content.get());
  const auto index = static_cast<zip_uint64_t>(added);
  constexpr zip_uint16_t kFirstOfJanuary1980 = (1U << 5U) | 1U;
  constexpr zip_uint32_t kLevel = 6;
  constexpr zip_uint32_t kPlainFile = 0100644U << 16U;  // A regular file, rw-r--r--.
  return zip_file_set_dostime(archive, index, 0, kFirstOfJanuary1980, 0) == 0 &&
         zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, kPlainFile) == 0 &&
         zip_set_file_compression(archive, index, entry.compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, kLevel) ==
             0;
}

}  // namespace

bool isSafeEntryName(std::string_view name) {
  const bool hasDrive = name.size() > 1 && name[1] == ':';
  return !name.empty() && !name.starts_with('/') && !hasDrive && name != "." && name != ".." &&
         !name.starts_with("../") && normalPath(name) == name && name.find('\0') == std::string_view::npos &&
         isUtf8(name);
}

Result<std::unique_ptr<ZipReader>> ZipReader::open(std::string bytes) {
  auto reader = std::make_unique<ZipReader>();
  reader->bytes_ = std::move(bytes);
  if (reader->bytes_.empty()) return fail("bad-asset", "it is empty");
  const Result<zip_t*> archive = openZipSource(zipSourceOf(reader->bytes_), ZIP_RDONLY);
  if (!archive) return fail(archive.error());
  reader->archive_.reset(*archive, zip_discard);
  if (auto listed = reader->listEntries(); !listed) return fail(listed.error());
  return reader;
}

Result<> ZipReader::listEntries() {
  constexpr std::uint64_t kMostUnpacked = std::uint64_t{8} << 30U;
  std::uint64_t packed = 0;
  std::uint64_t unpacked = 0;
  const auto count = static_cast<std::uint64_t>(zip_get_num_entries(archive_.get(), 0));
  for (std::uint64_t index = 0; index < count; ++index) {
    zip_stat_t status;
    if (zip_stat_index(archive_.get(), index, ZIP_FL_ENC_RAW, &status) != 0) {
      return fail("bad-asset", zip_strerror(archive_.get()));
    }
    std::string_view name = status.name;
    if (name.ends_with('/')) name.remove_suffix(1);
    if (!isSafeEntryName(name)) return badEntry(status.name, "has a name that could lead out of the archive");
    if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE) {
      return badEntry(name, "is neither stored nor deflated");
    }
    if (status.size > kMaxFileBytes) return badEntry(name, "has more than 1 GiB", "limit");
    // Entries that overlap would let a small archive unpack to any size.
    if (status.comp_size > bytes_.size() - packed) return badEntry(name, "does not fit into the archive");
    packed += status.comp_size;
    unpacked += status.size;
    if (unpacked > kMostUnpacked) return fail("limit", "its entries have more than 8 GiB");
    if (!entries_.emplace(status.name, Entry{index, status.size}).second)
      return badEntry(name, "is there twice");
  }
  return {};
}

Result<> ZipReader::stream(const std::string& name, const std::function<void(std::string_view)>& take) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return badEntry(name, "is missing");
  const auto damaged = [&](const char* cause) {
    return badEntry(name, fmt::format("is damaged ({})", cause));
  };
  const std::lock_guard lock(mutex_);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive_.get(), found->second.index, 0), zip_fclose);
  if (!file) return damaged(zip_strerror(archive_.get()));
  std::uint64_t left = found->second.size;
  std::string piece(std::min<std::uint64_t>(left + 1, 1U << 18U), '\0');
  while (const zip_int64_t count = zip_fread(file.get(), piece.data(), piece.size())) {
    if (count < 0) return damaged(zip_file_strerror(file.get()));
    const auto size = static_cast<std::size_t>(count);
    if (size > left)
      return badEntry(name, fmt::format("inflates beyond its stated size of {} bytes", found->second.size));
    left -= size;
    take({piece.data(), size});
  }
  if (left > 0) return badEntry(name, "is shorter than its stated size");
  return {};
}

Result<std::string> ZipReader::read(const std::string& name) const {
  std::string bytes;
  return stream(name, [&](std::string_view piece) { bytes += piece; }).map([&] { return std::move(bytes); });
}

Result<std::string> writeZip(std::span<const ZipEntry> entries) {
  const ZipSource target = zipSourceOf({});
  const Result<zip_t*> archive = openZipSource(target, ZIP_TRUNCATE);
  if (!archive) return fail(archive.error());
  if (!std::ranges::all_of(entries, [&](const ZipEntry& entry) { return addZipEntry(*archive, entry); }) ||
      zip_close(*archive) != 0) {
    std::string cause = zip_strerror(*archive);
    zip_discard(*archive);
    return fail("bad-asset", std::move(cause));
  }
  zip_stat_t status;
  if (zip_source_stat(target.get(), &status) != 0 || zip_source_open(target.get()) != 0) {
    return fail("bad-asset", "the archive cannot be read back");
  }
  std::string bytes(status.size, '\0');
  const zip_int64_t count = zip_source_read(target.get(), bytes.data(), bytes.size());
  zip_source_close(target.get());
  if (count != static_cast<zip_int64_t>(bytes.size()))
    return fail("bad-asset", "the archive cannot be read back");
  return bytes;
}

}  // namespace diorama
