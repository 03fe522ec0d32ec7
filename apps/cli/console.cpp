#include "console.hpp"

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <diorama/value.hpp>
#include <mutex>
#include <thread>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "platform.hpp"

namespace diorama::cli {
namespace {

constexpr std::size_t kOutputBufferBytes = 1 << 16;

struct Console {
  std::string output;
  std::error_code outputError;
  bool json = false;
  std::thread ticker;

  /// Guards what follows, and writes to either stream.
  std::mutex mutex;
  std::condition_variable wake;
  std::unordered_set<std::string> reported;
  std::string activity = "Working";
  bool progressShown = false;
  bool failed = false;
  bool finished = false;
};

Console& console() {
  static Console instance;
  return instance;
}

/// Takes the progress line away first. The caller holds the mutex.
std::error_code writeOverProgress(Stream stream, std::string_view bytes) {
  if (std::exchange(console().progressShown, false)) std::ignore = writeFully(Stream::Errors, "\r\x1b[K");
  return writeFully(stream, bytes);
}

void showProgressUntilFinished() {
  using namespace std::chrono_literals;
  Console& state = console();
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(state.mutex);
  for (auto pause = 1000ms; !state.wake.wait_for(lock, pause, [&] { return state.finished; });
       pause = 200ms) {
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    // Line wrapping is off meanwhile, so that a long activity can be erased too.
    std::ignore =
        writeOverProgress(Stream::Errors, fmt::format("\x1b[?7l[{} s] {}\x1b[?7h", seconds, state.activity));
    state.progressShown = true;
  }
}

std::string diagnosticJson(const Diagnostic& diagnostic) {
  return Value(Value::Object{{"severity", diagnostic.severity == Severity::Error ? "error" : "warning"},
                             {"code", diagnostic.code},
                             {"file", diagnostic.where.file},
                             {"line", diagnostic.where.line},
                             {"column", diagnostic.where.column},
                             {"message", diagnostic.message}})
      .text();
}

}  // namespace

void print(std::string_view text) { console().output += text; }

void printLine(std::string_view text) {
  std::string& output = console().output;
  output.append(text).push_back('\n');
  if (output.size() >= kOutputBufferBytes) flushOutput();
}

void flushOutput() {
  Console& state = console();
  const std::lock_guard lock(state.mutex);
  if (!state.outputError) state.outputError = writeOverProgress(Stream::Output, state.output);
  state.output.clear();
}

void report(const Diagnostic& diagnostic) {
  Console& state = console();
  const std::string line = (state.json ? diagnosticJson(diagnostic) : diagnostic.text()) + '\n';
  const std::lock_guard lock(state.mutex);
  state.failed |= diagnostic.severity == Severity::Error;
  if (state.reported.insert(line).second) std::ignore = writeOverProgress(Stream::Errors, line);
}

void report(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) report(diagnostic);
}

void markFailed() {
  const std::lock_guard lock(console().mutex);
  console().failed = true;
}

void note(std::string_view text) {
  const std::lock_guard lock(console().mutex);
  if (!console().json) std::ignore = writeOverProgress(Stream::Errors, fmt::format("{}\n", text));
}

void progress(std::string_view activity, std::size_t done, std::size_t total) {
  Console& state = console();
  if (!state.ticker.joinable()) return;
  const std::lock_guard lock(state.mutex);
  state.activity = total == 0 ? std::string(activity) : fmt::format("{}: {} of {}", activity, done, total);
}

void reportAsJson() { console().json = true; }

void startProgress() {
  if (errorsGoToATerminal()) console().ticker = std::thread(showProgressUntilFinished);
}

bool finishConsole() {
  Console& state = console();
  {
    const std::lock_guard lock(state.mutex);
    state.finished = true;
  }
  state.wake.notify_one();
  if (state.ticker.joinable()) state.ticker.join();
  flushOutput();
  if (state.outputError) {
    report({.code = "write-failed",
            .message = fmt::format("cannot write the results: {}", state.outputError.message())});
  }
  return !state.failed;
}

}  // namespace diorama::cli
