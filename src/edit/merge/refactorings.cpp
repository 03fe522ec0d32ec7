#include "edit/merge/refactorings.hpp"

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/identity.hpp"

namespace diorama::merging {
namespace {

/// Whether two nodes, each in the file at its path, have the same kind of source, and the same file for it.
bool haveOneSource(const Fields& a, std::string_view pathOfA, const Fields& b, std::string_view pathOfB) {
  return a.source == b.source &&
         (!a.instance || pathBeside(pathOfA, a.instance->path) == pathBeside(pathOfB, b.instance->path));
}

/// The key with which the node came into its file.
std::string_view firstKeyOf(const Definition& node) {
  return formerKeysOf(node).empty() ? node.key : keyOfFormerEntry(formerKeysOf(node).front());
}

class RefactoringDetector {
 public:
  RefactoringDetector(Branches& branches, const BySide<Document*>& documents, Refactoring start,
                      const std::vector<DefId>& match, const std::vector<DefId>& heirs)
      : branches_(branches),
        base_(*documents[kBase]),
        side_(*documents[start.side]),
        found_(std::move(start)),
        match_(match),
        heirs_(heirs) {}

  std::optional<Refactoring> run() && {
    found_.isExtraction = findExtracted();
    if (found_.isExtraction) return std::move(found_);
    const Document* const prefab = branches_.addresses(kBase).prefabOf(*base_[found_.inBase].fields);
    if (prefab == nullptr) return std::nullopt;
    found_.prefab = prefab;
    found_.throughRoot = hasRootLike(*prefab, *side_[found_.inSide].fields);
    findUnpacked(*prefab, kFileDef, found_.inSide);
    return found_.unpacked.empty() && !found_.throughRoot ? std::nullopt : std::optional(std::move(found_));
  }

 private:
  bool hasRootLike(const Document& prefab, const Fields& node) const {
    return prefab.root() != kNoDef &&
           haveOneSource(*prefab.fields(prefab.root()), prefab.path(), node, branches_.path());
  }

  /// The node at the top of a prefab that `extract` made for this source, or kNoDef.
  DefId sourceNodeIn(const Document& prefab, const Fields& source) const {
    for (DefId id = prefab[kFileDef].firstChild; id != kNoDef; id = prefab[id].next) {
      if (stemOf(firstKeyOf(prefab[id])) == kSourceKey &&
          haveOneSource(*prefab[id].fields, prefab.path(), source, branches_.path()))
        return id;
    }
    return kNoDef;
  }

  bool findExtracted() {
    const Document* const prefab = branches_.addresses(found_.side).prefabOf(*side_[found_.inSide].fields);
    if (prefab == nullptr) return false;
    const DefId root = found_.inBase;
    DefId holder = kNoDef;
    found_.prefab = prefab;
    if (const Fields& source = *base_[root].fields; hasRootLike(*prefab, source)) {
      found_.throughRoot = true;
      found_.extracted[root] = "";
    } else if (source.source != Source::None) {
      holder = sourceNodeIn(*prefab, source);
      if (holder == kNoDef) return false;
      found_.extracted[root] = (*prefab)[holder].key;
    }
    for (DefId id = base_.nextBelow(root, root); id != kNoDef; id = base_.nextBelow(id, root)) {
      const DefId part = heirs_[id] == kNoDef ? findKeyOrFormer(*prefab, base_[id].key) : kNoDef;
      if (part == kNoDef) continue;
      // A key that one node of the prefab has and another had could mean either.
      const DefId former = prefab->findFormer(base_[id].key);
      if (former != kNoDef && former != part) continue;
      const Definition& node = (*prefab)[part];
      if (haveOneSource(*node.fields, prefab->path(), *base_[id].fields, branches_.path()))
        found_.extracted[id] = node.key;
      if (base_[id].parent == root && base_[id].holder < 0 && node.parent == holder)
        found_.childrenUnderSource = true;
    }
    return !found_.extracted.empty();
  }

  /// Pairs the children of one node of the prefab with the new children of the node that was made of it. A
  /// number may have been added to a key, so those with one stem are paired in order, if they are as many.
  void findUnpacked(const Document& prefab, DefId parent, DefId made) {
    const DefId source = parent == kFileDef && side_[made].fields->source != Source::None
                             ? sourceNodeIn(prefab, *side_[made].fields)
                             : kNoDef;
    std::map<std::string_view, std::pair<std::vector<DefId>, std::vector<DefId>>> byStem;
    for (DefId id = prefab[parent].firstChild; id != kNoDef; id = prefab[id].next) {
      if (id != source && id != prefab.root()) byStem[stemOf(prefab[id].key)].first.push_back(id);
    }
    for (DefId id = side_[made].firstChild; id != kNoDef; id = side_[id].next) {
      if (match_[id] != kNoDef) continue;
      std::set<std::string_view> stems{stemOf(side_[id].key)};
      for (const std::string& former : formerKeysOf(side_[id]))
        stems.insert(stemOf(fileNameOf(keyOfFormerEntry(former))));
      for (const std::string_view stem : stems) byStem[stem].second.push_back(id);
    }
    if (source != kNoDef) pair(prefab, source, made);
    for (const auto& [stem, group] : byStem) {
      const auto& [parts, nodes] = group;
      for (std::size_t i = 0; parts.size() == nodes.size() && i < parts.size(); ++i) {
        // Among several, the order is trusted only for nodes that stand where their parts did.
        const bool sure = parts.size() == 1 || side_[nodes[i]].key == prefab[parts[i]].key ||
                          side_.transform(nodes[i]) == prefab.transform(parts[i]);
        if (sure) pair(prefab, parts[i], nodes[i]);
      }
    }
  }

  void pair(const Document& prefab, DefId part, DefId node) {
    if (!haveOneSource(*prefab[part].fields, prefab.path(), *side_[node].fields, branches_.path())) return;
    found_.unpacked.emplace(prefab[part].key, node);
    findUnpacked(prefab, part, node);
  }

  Branches& branches_;
  const Document& base_;
  const Document& side_;
  Refactoring found_;
  const std::vector<DefId>& match_;
  const std::vector<DefId>& heirs_;
};

}  // namespace

bool Refactoring::carries(const std::string& field) const {
  if (!throughRoot) return extracted.contains(inBase) && (isSourceField(field) || isMaterialField(field));
  if (field == "overrides" || field == "was") return false;
  const Value root = prefab->value(prefab->root());
  return goesToRoot(field) || root.find(field) != nullptr || root.find(rivalOf(field)) != nullptr;
}

std::optional<NodeOrPart> Refactoring::destination(const NodeOrPart& origin) const {
  if (isExtraction) {
    const auto key = extracted.find(origin.node);
    if (key == extracted.end()) return std::nullopt;
    const char* const slash = origin.part.empty() || key->second.empty() ? "" : "/";
    return NodeOrPart{inSide, key->second + slash + origin.part};
  }
  const std::size_t slash = origin.part.find('/');
  const std::string first = origin.part.substr(0, slash);
  // The parts of the root's own prefab or model stay parts.
  if (origin.node == inBase && throughRoot &&
      (first.empty() || (prefab->hasBase() && prefab->find(first) == kNoDef)))
    return NodeOrPart{inSide, origin.part};
  const auto node = unpacked.find(first);
  if (origin.node != inBase || node == unpacked.end()) return std::nullopt;
  return NodeOrPart{node->second, slash == std::string::npos ? "" : origin.part.substr(slash + 1)};
}

std::optional<Refactoring> recogniseRefactoring(Branches& branches, const BySide<Document*>& documents,
                                                Side side, DefId id, const std::vector<DefId>& match,
                                                const std::vector<DefId>& heirs) {
  return RefactoringDetector(branches, documents, {side, id, heirs[id]}, match, heirs).run();
}

}  // namespace diorama::merging
