/// What the library needs of the operating system besides files and memory.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace diorama {

struct ProgramOutput {
  int exitStatus = 0;
  std::string standardOutput;
};

/// Runs the program `words[0]`, found on the PATH, with no shell, and waits for it. Its standard error is
/// dropped. Returns nothing if it cannot be started or a signal ends it.
std::optional<ProgramOutput> captureProgram(std::vector<std::string> words);

/// Loads a shared library for the rest of the process's life. A name without a folder is looked for among the
/// system's libraries. Returns null on failure, and then `sharedLibraryError` says why.
void* loadSharedLibrary(const std::string& name);
std::string sharedLibraryError();
/// Null if the library has no such symbol.
void* findSymbol(void* library, const char* name);

/// The processor time that the calling thread has used.
double threadCpuSeconds();

/// Whether the program has chosen a locale other than "C".
bool programHasLocale();

/// While it lives and is `active`, this thread orders strings and writes numbers as the "C" locale does.
class CLocaleScope {
 public:
  explicit CLocaleScope(bool active);
  CLocaleScope(const CLocaleScope&) = delete;
  CLocaleScope& operator=(const CLocaleScope&) = delete;
  ~CLocaleScope();

 private:
  void* outer_ = nullptr;
};

/// Fills up to 256 bytes with randomness that is fit for a secret. False if the system has none to give.
bool fillWithSecureRandom(std::span<std::byte> bytes);

}  // namespace diorama
