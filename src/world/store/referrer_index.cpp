#include "world/store/referrer_index.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_set>

#include "document/format/field_path.hpp"

namespace diorama {

void ReferrerIndex::add(Referrer referrer, const Value& fields) {
  for (const Value& item : fields.items()) add(referrer, item);
  for (const auto& [name, member] : fields.members()) {
    add(referrer, member);
    if (name != "$ref") continue;
    for (const std::string& key : split(member.asString(), '/')) {
      byKey_[std::hash<std::string_view>()(key)].push_back(referrer);
      ++size_;
    }
  }
}

std::vector<ReferrerIndex::Referrer> ReferrerIndex::find(std::span<const std::string_view> keys) const {
  std::vector<Referrer> found;
  std::unordered_set<std::size_t> seen;
  for (const std::string_view key : keys) {
    const auto listed = byKey_.find(std::hash<std::string_view>()(key));
    if (listed != byKey_.end() && seen.insert(listed->first).second)
      found.insert(found.end(), listed->second.begin(), listed->second.end());
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace diorama
