#include "project/refactor/dropped_comments.hpp"

#include <set>

#include "core/text.hpp"
#include "document/encoding.hpp"
#include "edit/merge/comments.hpp"

namespace diorama {
namespace {

/// "" for a file that is neither a scene that stays in place nor a new one.
std::string decodedScene(const PlannedChange& change, const std::optional<std::string>& bytes) {
  if (!change.sceneText && change.file.before) return {};
  return decodeText(bytes.value_or(""), "").map(&DecodedText::text).value_or("");
}

/// Takes one comment like this out of `comments`; false if there is none.
bool takeComment(std::multiset<std::string>& comments, std::string_view comment) {
  return !comments.extract(merging::withoutSpaces(comment)).empty();
}

}  // namespace

Diagnostics droppedComments(std::span<const PlannedChange> plan) {
  std::multiset<std::string> kept;
  for (const PlannedChange& change : plan) {
    const std::string text = decodedScene(change, change.file.after);
    for (const std::string_view comment : merging::commentsInJson(text))
      kept.insert(merging::withoutSpaces(comment));
  }
  Diagnostics warnings;
  for (const PlannedChange& change : plan) {
    const std::string text = decodedScene(change, change.file.before);
    for (const std::string_view comment : merging::commentsInJson(text)) {
      if (takeComment(kept, comment)) continue;
      warnings.push_back(
          {Severity::Warning, "comment-dropped",
           locationIn(change.file.path, text, static_cast<std::size_t>(comment.data() - text.data())),
           "the comment " + quote(comment) +
               " goes with the text that held it; write it again where it applies now"});
    }
  }
  return warnings;
}

}  // namespace diorama
