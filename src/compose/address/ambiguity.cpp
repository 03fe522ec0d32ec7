#include "compose/address/ambiguity.hpp"

#include <fmt/core.h>

#include "compose/prefab_library.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"

namespace diorama {
namespace {

std::string pruneAdvice(const Document& document) {
  return fmt::format("once all such addresses are right, run `diorama check --prune` on {}",
                     fileNameOf(document.path()));
}

std::optional<Ambiguity> reusedKey(std::string_view address, const AddressTrace::Step& step) {
  const Document& document = *step.document;
  const DefId other = otherHolderOf(document, step.segment, step.def);
  if (other == kNoDef) return std::nullopt;
  // Unless it leads into an instance, a segment before the last only helps the reader.
  const bool isLast = step.segment.data() + step.segment.size() == address.data() + address.size();
  if (!isLast && !document[step.def].fields->instance && !document[other].fields->instance) {
    return std::nullopt;
  }
  const std::string_view key = document[step.def].key;
  return Ambiguity{
      "reused-key",
      fmt::format("more than one node of {} has had the key {}: this address leads to {}, but may have been "
                  "written for {}; correct it if so, and {}",
                  fileNameOf(document.path()), quote(step.segment),
                  key == step.segment ? "the one that has it now" : quote(key),
                  other == step.def ? "one that was removed" : quote(document[other].key),
                  pruneAdvice(document))};
}

Ambiguity shadowedKey(const AddressTrace::Fork& fork) {
  const Document& document = *fork.document;
  const std::string_view file = fileNameOf(document.path());
  const std::string_view key = document[fork.child].key;
  const std::string part = fmt::format("the part {} of {}", quote(partAddress(*fork.source, fork.part)),
                                       fileNameOf(fork.source->file->path));
  const std::string child =
      fmt::format("the node {} that {} puts under {}", quote(key), file, quote(document[fork.instance].key));
  const std::string shorter = fmt::format("leave {} out of the address", quote(document[fork.instance].key));
  std::string advice;
  if (!fork.partWins) {
    advice = fmt::format("for the part, write its present key; for the node, {}", shorter);
  } else if (key == fork.segment) {
    advice =
        fmt::format("for the node, {}; for the part, rename the node and run `diorama check --prune` on {}",
                    shorter, file);
  } else {
    advice = fmt::format("for the node, write its present key, and {}", pruneAdvice(document));
  }
  return {"shadowed-key", fmt::format("this address leads to {}, but also fits {}; {}",
                                      fork.partWins ? part : child, fork.partWins ? child : part, advice)};
}

}  // namespace

std::optional<Ambiguity> ambiguityOf(std::string_view address, const AddressTrace& trace) {
  if (const auto& former = trace.formerAddress) {
    return Ambiguity{
        "former-address",
        fmt::format("{} was unpacked and is {} in {} now, so this address no longer leads to it; "
                    "`diorama check --fix` rewrites it",
                    quote(former->entry), quote((*former->document)[former->def].key),
                    fileNameOf(former->document->path()))};
  }
  if (!trace.forks.empty()) return shadowedKey(trace.forks.front());
  for (const AddressTrace::Step& step : trace.steps) {
    if (std::optional<Ambiguity> reused = reusedKey(address, step)) return reused;
  }
  return std::nullopt;
}

}  // namespace diorama
