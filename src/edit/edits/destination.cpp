#include "edit/edits/destination.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace diorama {
namespace {

constexpr std::string_view kChoicePrefix = "/variants/";

Result<> checkChoiceExists(const FileView& view, const std::string& set, const std::string& choice) {
  const Signature& signature = *view.library().standard(view.file()).arguments->signature;
  const auto declared = std::ranges::find_if(signature.parameters, [&](const PrefabParameter& parameter) {
    return parameter.isVariantSet && parameter.field.name == set;
  });
  if (declared == signature.parameters.end())
    return fail("unknown-address", "there is no variant set " + quote(set), {view.file().path});
  if (std::ranges::count(declared->field.options.choices, choice) > 0) return {};
  return fail("unknown-address",
              fmt::format("the variant set {} has no choice {}", quote(set), quote(choice)),
              {view.file().path});
}

}  // namespace

bool namesChoice(const std::string& parent) { return parent.starts_with(kChoicePrefix); }

std::pair<const VariantSet*, const VariantChoice*> choiceThatAdds(const Document& document, DefId def) {
  if (def == kFileDef) return {};
  while (document[def].parent != kFileDef) def = document[def].parent;
  if (document[def].holder < 0) return {};
  return document.file().choiceOf(static_cast<std::size_t>(document[def].holder));
}

std::vector<DefId> nodesAddedByChoices(const Document& document) {
  // They stand before or after all the nodes of `nodes`, which need not be walked.
  std::vector<DefId> added;
  DefId id = document[kFileDef].firstChild;
  for (; id != kNoDef && document[id].holder != -1; id = document[id].next) added.push_back(id);
  const auto ahead = static_cast<std::ptrdiff_t>(added.size());
  if (id != kNoDef) {
    for (id = document[kFileDef].lastChild; document[id].holder != -1; id = document[id].previous)
      added.push_back(id);
  }
  std::reverse(added.begin() + ahead, added.end());
  std::erase(added, document.root());
  return added;
}

Place Destination::place(const FileView& view, std::optional<std::size_t> index, DefId moving) const {
  if (choiceHolder.empty()) return placeAt(view, parent, index, moving);
  std::vector<DefId> siblings = index ? nodesAddedByChoices(view.document()) : std::vector<DefId>{};
  std::erase_if(siblings,
                [&](DefId id) { return id == moving || holderOf(view.document(), id) != choiceHolder; });
  return {kFileDef, choiceHolder, index && *index < siblings.size() ? siblings[*index] : kNoDef};
}

Result<Destination> requireDestination(const Editing& editing, const std::string& parent) {
  if (!namesChoice(parent))
    return editing.requireParent(parent).map([](Target target) { return Destination{target}; });
  const FileView& view = editing.view;
  const FieldPath names = split(std::string_view(parent).substr(kChoicePrefix.size()), '/');
  if (names.size() < 2)
    return fail("bad-edit", quote(parent) + " names no choice; write /variants/SET/CHOICE",
                {view.file().path});
  if (Result<> known = checkChoiceExists(view, names[0], names[1]); !known) return fail(known.error());

  const std::string choice = names[0] + "/" + names[1] + "/";
  const std::string address = parent.substr(std::min(parent.size(), kChoicePrefix.size() + choice.size()));
  if (address.empty() || address == kRootKey) return Destination{{kFileDef}, choice + std::string(kRootKey)};
  const Result<Target> target = editing.require(address, true);
  if (!target) return fail(target.error());

  const auto [otherSet, other] = choiceThatAdds(view.document(), target->def);
  if (other != nullptr && otherSet->name == names[0] && other->name == names[1]) return Destination{*target};
  const std::vector<VariantSet>& sets = view.document().file().variants;
  const auto own = std::ranges::find(sets, names[0], &VariantSet::name);
  if (other != nullptr && own != sets.end() && &*own <= otherSet) {
    return fail(
        "bad-edit",
        fmt::format("{} comes from the choice {}, so only that choice and those of later variant sets "
                    "can add nodes below it",
                    quote(address), quote(otherSet->name + "." + other->name)),
        view.locate(*target));
  }
  return Destination{*target, choice + view.address(*target)};
}

}  // namespace diorama
