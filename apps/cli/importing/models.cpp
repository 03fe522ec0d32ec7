#include "importing/models.hpp"

#include <fmt/core.h>

#include "console.hpp"
#include "import_model/transfer.hpp"
#include "platform.hpp"

namespace diorama::cli {
namespace {

/// Many times what a sound file of this size takes, with its textures.
ProgramLimits limitsForModel(const std::string& source) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(source, error);
  const std::uint64_t mebibytes = error ? 0 : size >> 20U;
  return {.processorSeconds = 120 + 5 * mebibytes, .memoryBytes = (8192 + 200 * mebibytes) << 20U};
}

}  // namespace

Result<Conversion> convertModelFile(const std::string& source) {
  progress("Converting the model");
  const std::string converter = thisProgram().replace_filename("diorama-import-model");
  const ProgramLimits limits = limitsForModel(source);
  const ProgramOutcome ran =
      runAndCapture({converter, source.starts_with('-') ? "./" + source : source}, limits);
  if (ran.notStarted) {
    return fail(
        "no-importer",
        fmt::format("the converter of models cannot be started ({}); it belongs beside `diorama`, so install "
                    "Diorama again",
                    ran.notStarted.message()),
        {converter});
  }
  if (ran.outOfTime) {
    return fail("limit",
                fmt::format("assimp was stopped after {} seconds on this file, which is probably damaged; "
                            "export it again",
                            limits.processorSeconds),
                {source});
  }
  if (!ran.signal.empty()) {
    return fail("bad-asset",
                fmt::format("assimp crashed on this file ({}), which is probably damaged; export it "
                            "again, as glTF if you can",
                            ran.signal),
                {source});
  }
  if (auto outcome = unpackConversion(ran.output)) return *std::move(outcome);
  return fail("no-importer",
              fmt::format("the converter of models ended with status {} and no result", ran.status),
              {converter});
}

}  // namespace diorama::cli
