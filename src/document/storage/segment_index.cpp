#include "document/storage/segment_index.hpp"

#include <algorithm>

#include "document/format/field_path.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

/// Those of the references and the overrides, and of the references in those overrides.
void appendHeldAddresses(const Fields* fields, std::vector<std::string_view>& addresses) {
  if (fields == nullptr) return;
  walkFormsOf(*fields, nullptr, [&](const Value& form) {
    if (const Value* address = form.find("$ref")) addresses.push_back(address->asString());
  });
  if ((fields->set & Fields::kParent) != 0) addresses.push_back(fields->rare->parent);
  if (!fields->instance) return;
  for (const Override& override : fields->instance->overrides) {
    addresses.push_back(override.address);
    appendHeldAddresses(override.fields.get(), addresses);
  }
}

}  // namespace

void SegmentIndex::update(DefId id, const Fields* before, const Fields* after) {
  std::vector<std::string_view> gone;
  std::vector<std::string_view> come;
  appendHeldAddresses(before, gone);
  appendHeldAddresses(after, come);
  // Most edits leave the addresses alone, or append one.
  const bool appends = gone.size() <= come.size() && std::equal(gone.begin(), gone.end(), come.begin());
  if (appends) come.erase(come.begin(), come.begin() + std::ssize(gone));
  for (std::size_t i = 0; !appends && i < gone.size(); ++i) {
    for (const std::string& segment : split(gone[i], '/')) {
      const auto found = nodes_.find(segment);
      if (found != nodes_.end() && found->second.erase(id) > 0 && found->second.empty()) nodes_.erase(found);
    }
  }
  for (const std::string_view address : come) {
    for (std::string& segment : split(address, '/')) nodes_[std::move(segment)].insert(id);
  }
}

void SegmentIndex::updateSettings(const std::shared_ptr<const FileState>& state, const FileFields& settings) {
  if (state == state_) return;
  state_ = state;
  std::vector<std::string_view> addresses;
  walkForms(settings.params, nullptr, [&](const Value& form) {
    if (const Value* address = form.find("$ref")) addresses.push_back(address->asString());
  });
  for (const Override& override : settings.choiceOverrides) {
    addresses.push_back(override.address);
    appendHeldAddresses(override.fields.get(), addresses);
  }
  inSettings_.clear();
  for (const std::string_view address : addresses) {
    for (std::string& segment : split(address, '/')) inSettings_.insert(std::move(segment));
  }
}

std::vector<DefId> SegmentIndex::find(std::string_view segment) const {
  const std::string key(segment);
  std::vector<DefId> ids;
  if (const auto found = nodes_.find(key); found != nodes_.end())
    ids.assign(found->second.begin(), found->second.end());
  if (inSettings_.contains(key)) ids.push_back(kFileDef);
  std::ranges::sort(ids);
  return ids;
}

}  // namespace diorama
