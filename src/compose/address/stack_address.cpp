#include "compose/address/stack_address.hpp"

#include <deque>
#include <vector>

#include "compose/address/template_tree.hpp"

namespace diorama {
namespace {

/// The levels, and below them the templates of their instances. The parts of a level are numbered as they are
/// found.
struct StackTree {
  /// A template, or else a level.
  struct Source {
    const Template* composed = nullptr;
    std::size_t level = 0;
  };
  struct Found {
    std::deque<Source> sources;
    std::vector<StackTarget> parts;
  };
  static constexpr bool kGuessesParts = false;

  std::span<const StackLevel> levels;
  Found* found;

  bool leadsToNextLevel(std::size_t level, DefId def) const {
    return level + 1 < levels.size() && def == levels[level].document->root();
  }
  StackTarget stackTarget(std::size_t level, Target target) const {
    const bool isBelow = target && target.part != kInstanceItself && leadsToNextLevel(level, target.def);
    return isBelow ? found->parts[target.part] : StackTarget{level, target};
  }

  static const Template* templateOf(const Source* source) {
    return source != nullptr ? source->composed : nullptr;
  }
  const Document* documentOf(const Source& source) const {
    return source.composed != nullptr ? TemplateTree::documentOf(*source.composed)
                                      : levels[source.level].document;
  }
  const Source* sourceOf(const Source& source, DefId def) const {
    if (source.composed == nullptr && leadsToNextLevel(source.level, def))
      return &found->sources.emplace_back(Source{nullptr, source.level + 1});
    const Template* inner = source.composed != nullptr ? TemplateTree::sourceOf(*source.composed, def)
                                                       : levels[source.level].templateOf(def);
    return inner != nullptr ? &found->sources.emplace_back(Source{inner}) : nullptr;
  }
  static PartIndex modelPart(const Source& source, AddressSegments segments, std::string* why,
                             bool suggests) {
    return TemplateTree::modelPart(*source.composed, segments, why, suggests);
  }
  PartIndex partAt(const Source& source, Target target, std::string* why) const {
    if (source.composed != nullptr) return TemplateTree::partAt(*source.composed, target, why);
    found->parts.push_back(stackTarget(source.level, target));
    return static_cast<PartIndex>(found->parts.size() - 1);
  }
};

}  // namespace

StackTarget resolveInStack(std::span<const StackLevel> levels, std::string_view address, std::string* why,
                           AddressTrace* trace, bool suggests) {
  const Document& document = *levels[0].document;
  if (levels.size() == 1)
    return {0, AddressResolver(TemplateTree{}, why, trace, suggests)
                   .inFile(document, levels[0].templateOf, AddressSegments(address))};
  StackTree::Found found;
  const StackTree tree{levels, &found};
  const auto sourceOf = [&](DefId def) { return tree.sourceOf({}, def); };
  return tree.stackTarget(
      0, AddressResolver(tree, why, trace, suggests).inFile(document, sourceOf, AddressSegments(address)));
}

}  // namespace diorama
