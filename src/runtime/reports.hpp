/// The errors of scripts, hooks and callbacks: each is kept while it holds, and announced once.
#pragma once

#include <atomic>
#include <diorama/hooks.hpp>
#include <map>
#include <mutex>
#include <string>

#include "core/listeners.hpp"

namespace diorama {

/// The exception that is being handled, whatever its type.
ScriptError currentFailure();
/// `Spin on "lamp1/arm" WHAT: cause`, at the failure's place, else at `fallback`, else at the node.
Diagnostic scriptProblem(const World& world, NodeId node, std::string_view type, std::string_view what,
                         const ScriptError& failure, const Location& fallback = {});
/// For the exception that is being handled, which `who` threw.
Diagnostic callbackProblem(std::string_view who);

/// Calls may come from any thread, but for `announce`.
class Reports {
 public:
  enum class Topic : std::uint8_t { Aspect, System, Recipe, Card, Script, Other };
  /// What a report is about. There is at most one for each.
  struct Subject {
    Topic topic = Topic::Other;
    std::string name;
    NodeId node{};

    auto operator<=>(const Subject&) const = default;
  };

  void set(const Subject& subject, Diagnostic diagnostic);
  void add(const Diagnostic& diagnostic) { set({Topic::Other, diagnostic.message}, diagnostic); }
  void clear(const Subject& subject);
  /// Those of one name, or with "" of all.
  void clearAll(Topic topic, std::string_view name = {});

  /// Oldest first.
  Diagnostics list() const;
  std::uint64_t version() const { return version_; }
  Subscription listen(std::function<void(const Diagnostic&)> callback);
  /// Tells the listeners of the reports that are new.
  void announce();

 private:
  struct Entry {
    std::uint64_t number = 0;
    Diagnostic diagnostic;
  };

  mutable std::mutex mutex_;
  std::map<Subject, Entry> entries_;
  Diagnostics unannounced_;
  std::atomic<std::uint64_t> version_ = 0;
  std::uint64_t announced_ = 0;
  Listeners<const Diagnostic&> listeners_;
};

}  // namespace diorama
