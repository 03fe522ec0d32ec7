#include "runtime/reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/world.hpp>

#include "core/text.hpp"

namespace diorama {
namespace {

/// A prefab's broken script fails once in each of its instances, and there may be millions.
constexpr std::size_t kMaxReports = 1000;

}  // namespace

ScriptError currentFailure() {
  try {
    throw;
  } catch (const ScriptError& error) {
    return error;
  } catch (const std::exception& error) {
    return ScriptError(error.what());
  } catch (...) {
    return ScriptError("an exception that is no std::exception");
  }
}

Diagnostic scriptProblem(const World& world, NodeId node, std::string_view type, std::string_view what,
                         const ScriptError& failure, const Location& fallback) {
  Location where = failure.where.file.empty() ? fallback : failure.where;
  if (where.file.empty()) where = world.location(node);
  const std::string place = world.alive(node) ? quote(world.address(node)) : "a node that is gone";
  return {Severity::Error, "script", std::move(where),
          fmt::format("{} on {} {}: {}", type, place, what, failure.what())};
}

Diagnostic callbackProblem(std::string_view who) {
  const ScriptError failure = currentFailure();
  return {Severity::Error, "callback", failure.where, fmt::format("{} threw: {}", who, failure.what())};
}

void Reports::set(const Subject& subject, Diagnostic diagnostic) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(subject);
  if (found == entries_.end() ? entries_.size() >= kMaxReports : found->second.diagnostic == diagnostic)
    return;
  unannounced_.push_back(diagnostic);
  entries_[subject] = {++version_, std::move(diagnostic)};
}

void Reports::clear(const Subject& subject) {
  const std::lock_guard lock(mutex_);
  if (entries_.erase(subject) != 0) ++version_;
}

void Reports::announceOnly(Diagnostics problems) {
  const std::lock_guard lock(mutex_);
  if (problems == ofCells_) return;
  for (const Diagnostic& problem : problems) {
    if (std::ranges::count(ofCells_, problem) == 0) unannounced_.push_back(problem);
  }
  ofCells_ = std::move(problems);
  ++version_;
}

void Reports::clearAll(Topic topic, std::string_view name) {
  const std::lock_guard lock(mutex_);
  const auto matches = [&](const auto& entry) {
    return entry.first.topic == topic && (name.empty() || entry.first.name == name);
  };
  if (std::erase_if(entries_, matches) != 0) ++version_;
}

Diagnostics Reports::list() const {
  const std::lock_guard lock(mutex_);
  std::map<std::uint64_t, const Diagnostic*> byAge;
  for (const auto& [subject, entry] : entries_) byAge[entry.number] = &entry.diagnostic;
  Diagnostics all;
  for (const auto& [number, diagnostic] : byAge) all.push_back(*diagnostic);
  return all;
}

Subscription Reports::listen(std::function<void(const Diagnostic&)> callback) {
  return listeners_.add(std::move(callback));
}

void Reports::announce() {
  if (announced_ == version_) return;
  Diagnostics news;
  {
    const std::lock_guard lock(mutex_);
    announced_ = version_;
    news.swap(unannounced_);
  }
  for (const Diagnostic& diagnostic : news) {
    listeners_.call([&] { add(callbackProblem("a listener for diagnostics")); }, diagnostic);
  }
}

}  // namespace diorama
