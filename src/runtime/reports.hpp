/// The errors of scripts, hooks and callbacks. Each is kept until it is cleared, and announced once.
#pragma once

#include <atomic>
#include <diorama/hooks.hpp>
#include <map>
#include <mutex>
#include <string>

#include "core/listeners.hpp"

namespace diorama {

/// Converts the exception that is being handled, whatever its type, to a ScriptError.
ScriptError currentFailure();
/// A diagnostic of the form `Spin on "lamp1/arm" WHAT: cause`. Its location is the failure's, or else
/// `fallback`, or else the node's.
Diagnostic scriptProblem(const World& world, NodeId node, std::string_view type, std::string_view what,
                         const ScriptError& failure, const Location& fallback = {});
/// A diagnostic for the exception that is being handled, which the callback `who` threw.
Diagnostic callbackProblem(std::string_view who);

/// Any thread may call these functions, except `announce`.
class Reports {
 public:
  enum class Topic : std::uint8_t { Aspect, System, Recipe, Card, Script, Node, Other };
  /// What a report is about. Each subject has at most one report.
  struct Subject {
    Topic topic = Topic::Other;
    std::string name;
    NodeId node{};

    auto operator<=>(const Subject&) const = default;
  };

  void set(const Subject& subject, Diagnostic diagnostic);
  void add(const Diagnostic& diagnostic) { set({Topic::Other, diagnostic.message}, diagnostic); }
  void clear(const Subject& subject);
  /// Takes the problems of cells, which the world lists itself, and announces those that are new among them.
  void announceOnly(Diagnostics problems);
  /// Clears a topic's reports with this name, or all the topic's reports if the name is "".
  void clearAll(Topic topic, std::string_view name = {});

  /// The current reports, oldest first.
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
  Diagnostics ofCells_;
  std::atomic<std::uint64_t> version_ = 0;
  std::uint64_t announced_ = 0;
  Listeners<const Diagnostic&> listeners_;
};

}  // namespace diorama
