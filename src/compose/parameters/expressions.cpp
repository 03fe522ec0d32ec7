#include "compose/parameters/expressions.hpp"

#include <algorithm>

#include "compose/parameters/computed_size.hpp"

namespace diorama {

Result<Value> Expressions::evaluate(const std::string& source, const Value& names) {
  if (!evaluator_) return Value();
  if (names.size() == 0) {
    const auto [entry, isNew] = results_.try_emplace(source);
    if (isNew) entry->second = evaluator_(source, names);
    return entry->second;
  }
  // Code that sets an argument in every frame would fill the table without end.
  constexpr std::size_t kMostResults = 1U << 13U;
  if (resultsWithNames_.size() >= kMostResults) resultsWithNames_.clear();
  const auto [entry, isNew] = resultsWithNames_.try_emplace(source + '\0' + names.text());
  if (!isNew) return entry->second;
  entry->second = evaluator_(source, names);
  constexpr std::size_t kMostBytesKept = 1U << 13U;
  ComputedSize size;
  if (!entry->second || (size.add(*entry->second) && size.bytes() + entry->first.size() <= kMostBytesKept))
    return entry->second;
  return std::move(resultsWithNames_.extract(entry).mapped());
}

void Expressions::noteFailure(const Diagnostic& failure) {
  constexpr std::size_t kMostFailures = 8;
  hasFailed_ = true;
  if (failures_ == nullptr || failures_->size() >= kMostFailures) return;
  if (std::ranges::count(*failures_, failure.message, &Diagnostic::message) == 0)
    failures_->push_back(failure);
}

}  // namespace diorama
