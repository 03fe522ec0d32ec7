#include "document/splice/field_batch.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "document/splice/splicer.hpp"

namespace diorama {

FieldSplices& FieldBatch::of(DefId id) {
  if (const auto found = open_.find(id); found != open_.end()) return found->second;
  const Entry& entry = document_.entry(id);
  return open_
      .try_emplace(id, entry, document_.state().textStyle, Splicer(document_).marginAt(id, entry.keyAt))
      .first->second;
}

Result<> FieldBatch::editOverride(DefId id, const FieldPath& path,
                                  const std::function<Result<>(FieldSplices&)>& edit) {
  FieldSplices& fields = of(id);
  // An override is valid or not whatever the others say, so the trial is on a node that has only this one.
  const std::string written = fields.text({path[0], path[1]});
  const std::string text = fmt::format(R"({}: {{"prefab": "-", "overrides": {{{}}}}})",
                                       quote(id == document_.root() ? "root" : document_[id].key),
                                       written.empty() ? "" : quote(path[1]) + ": " + written);
  FieldSplices trial({.text = text, .valueEnd = static_cast<std::uint32_t>(text.size())},
                     document_.state().textStyle, "");
  Splicer splicer(document_);
  Result<> valid = edit(trial).and_then([&] { return splicer.checkFields(trial.draft().text); });
  return splicer.finish(valid.and_then([&] { return edit(fields); }), id, path);
}

Result<> FieldBatch::finish(DefId id) {
  const auto open = open_.extract(id);
  // A node may have gone with an override of its parent.
  if (!open || !document_[id].alive) return {};
  Splicer splicer(document_);
  return splicer.finish(splicer.takeFields(id, open.mapped()), id);
}

Result<> FieldBatch::finish() {
  Result<> result;
  while (result && !open_.empty()) result = finish(open_.begin()->first);
  return result;
}

}  // namespace diorama
