/// Where `add`, `paste` and `move` put a node: under a parent, and perhaps only in one choice of a variant
/// set.
#pragma once

#include <optional>
#include <string>

#include "edit/edits/editing.hpp"

namespace diorama {

struct Destination {
  Target parent;
  /// As Place::holder, if a choice is to add the node; else "".
  std::string choiceHolder{};

  /// The place at `index` among the siblings there, not counting the node `moving`.
  Place place(const FileView& view, std::optional<std::size_t> index, DefId moving = kNoDef) const;
};

/// Reads an edit's `parent`: an address, or `/variants/SET/CHOICE` with an optional `/ADDRESS` after it.
Result<Destination> requireDestination(const Editing& editing, const std::string& parent);
bool namesChoice(const std::string& parent);

/// The choice that adds the node or one above it; both are null if none does.
std::pair<const VariantSet*, const VariantChoice*> choiceThatAdds(const Document& document, DefId def);
/// The nodes that the file's choices add, in the order of the text, without those below them.
std::vector<DefId> nodesAddedByChoices(const Document& document);

}  // namespace diorama
