/// The one algorithm that resolves an address, over any tree of files.
///
/// Composition runs it over templates, and a merge over the documents that it has at hand. A `Tree` gives:
/// - `Source`, what a prefab or model node is an instance of. A null one did not load;
/// - `documentOf(source)`, which is null for a model, and `sourceOf(source, def)` for a node of that
/// document;
/// - `modelPart(source, segments, why, suggests)` and `partAt(source, target, why)`, which number the parts;
/// - `templateOf(source)`, for a trace's forks, which may be null;
/// - `kGuessesParts`: whether any address that fits no node may name a part of a source that did not load.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "compose/address/address_trace.hpp"
#include "core/text.hpp"
#include "document/format/field_path.hpp"
#include "document/storage/former_keys.hpp"

namespace diorama {

/// An address that is being read from the left.
class AddressSegments {
 public:
  explicit AddressSegments(std::string_view address) : rest_(address) {}

  bool done() const { return done_; }
  std::string_view rest() const { return rest_; }
  std::string_view peek() const { return rest_.substr(0, rest_.find('/')); }
  std::string_view take() {
    taken_ = peek();
    done_ = taken_.size() == rest_.size();
    rest_.remove_prefix(done_ ? rest_.size() : taken_.size() + 1);
    return taken_;
  }
  /// The segment that `take` returned last.
  std::string_view taken() const { return taken_; }

 private:
  std::string_view rest_;
  std::string_view taken_;
  bool done_ = false;
};

/// Why a key names nothing in the file, with a suggestion.
std::string noSuchKey(const Document& document, std::string_view key, bool suggests);
/// Records in the trace when the address up to `key` used to name a node, before that node was unpacked.
/// `whole` is the address from where it entered this file, `key` is one of its segments, and `found` is what
/// `key` named.
void traceFormerAddress(AddressTrace& trace, const Document& document, std::string_view whole,
                        std::string_view key, DefId found);

template <class Tree>
class AddressResolver {
 public:
  using Source = typename Tree::Source;

  /// On failure `why`, unless null, receives the cause; with `suggests` it also proposes a similar name.
  explicit AddressResolver(Tree tree, std::string* why = nullptr, AddressTrace* trace = nullptr,
                           bool suggests = false)
      : tree_(tree), why_(why), trace_(trace), suggests_(suggests) {}

  /// Resolves the segments within one file. `sourceOf(def)` returns the source of a prefab or model node.
  /// `def` is the node that earlier segments led to, if any.
  template <class SourceOf>
  Target inFile(const Document& document, const SourceOf& sourceOf, AddressSegments segments,
                DefId def = kNoDef) const {
    const std::string_view whole = segments.rest();
    while (!segments.done()) {
      if (def == kNoDef || !document[def].fields->instance) {
        def = document.find(segments.peek());
        const bool asksBase = def == kNoDef && document.hasBase();
        if (const Target next = asksBase ? inBase(document, sourceOf, whole, segments) : Target{}) {
          if (next.part != kInstanceItself) return next;
          def = next.def;
          continue;
        }
        const std::string_view key = segments.take();
        if (def == kNoDef) def = document.findFormer(key);
        if (def == kNoDef && why_ != nullptr) {
          std::string own = noSuchKey(document, key, suggests_);
          if (!asksBase || (own.ends_with('?') && !why_->ends_with('?'))) *why_ = std::move(own);
        }
        if (trace_ != nullptr) traceKey(document, whole, key, def);
      } else if (segments.rest() == kRootKey) {
        // An instance is its prefab's root.
        segments.take();
      } else {
        const Target next = trace_ != nullptr ? traceInstance(document, sourceOf, def, whole, segments)
                                              : afterInstance(document, def, sourceOf(def), segments);
        if (next.part != kInstanceItself) return next;
        def = next.def;
      }
      if (def == kNoDef) return {};
    }
    return {def};
  }

  /// The part that an override's address names.
  PartIndex inSource(const Source& source, AddressSegments segments) const {
    const Document* document = tree_.documentOf(source);
    if (document == nullptr) return tree_.modelPart(source, segments, why_, suggests_);
    const Target target = inFile(*document, [&](DefId def) { return tree_.sourceOf(source, def); }, segments);
    return target ? tree_.partAt(source, target, why_) : kNoPart;
  }

 private:
  /// A key that a variant lacks is looked up in its base, before the variant's own former keys. The segments
  /// are
  /// consumed only on success.
  template <class SourceOf>
  Target inBase(const Document& document, const SourceOf& sourceOf, std::string_view whole,
                AddressSegments& segments) const {
    const DefId root = document.root();
    if (Tree::kGuessesParts && sourceOf(root) == nullptr && document.findFormer(segments.peek()) != kNoDef)
      return {};
    if (trace_ != nullptr) trace_->lookups.push_back({&document, segments.peek()});
    AddressSegments rest = segments;
    const Target next = trace_ != nullptr ? traceInstance(document, sourceOf, root, whole, rest)
                                          : afterInstance(document, root, sourceOf(root), rest);
    if (next) segments = rest;
    return next;
  }

  /// Resolves the segments after an instance: to one of its parts, which ends the address, or else to a node
  /// that the file adds below it, whose segments are then consumed.
  Target afterInstance(const Document& document, DefId def, const Source* source,
                       AddressSegments& segments) const {
    if (source == nullptr && Tree::kGuessesParts) {
      const DefId child = descendant(document, def, source, segments);
      return child != kNoDef ? Target{child} : Target{def, 0};
    }
    const std::size_t cellsBefore = emptyCellsMet_;
    if (source == nullptr) {
      if (why_ != nullptr)
        *why_ = fmt::format("{} did not load, so it has no parts", quote(document[def].key));
      if (givesStream(*document[def].fields)) ++emptyCellsMet_;
    } else if (!skipsPrefab(document, def, *source, segments.peek())) {
      if (const PartIndex part = inSource(*source, segments); part != kNoPart) return {def, part};
    }
    return {descendant(document, def, source, segments, emptyCellsMet_ != cellsBefore)};
  }

  bool skipsPrefab(const Document& document, DefId def, const Source& source, std::string_view key) const {
    const Document* prefab = tree_.documentOf(source);
    return prefab != nullptr && childComesFirst(document, def, *prefab, key);
  }

  /// Finds a node that the instance's own file adds below it. The address may first name the parts that lead
  /// to it. One that `entersEmptyCell` may mean a part of that cell, so it finds only a node that is added at
  /// just that place.
  DefId descendant(const Document& document, DefId def, const Source* source, AddressSegments& segments,
                   bool entersEmptyCell = false) const {
    const std::string_view whole = segments.rest();
    do {
      const std::size_t skipped = whole.size() - segments.rest().size();
      const DefId found = findKeyOrFormer(document, segments.take());
      if (found == kNoDef || (document[def].holder != kRootHolder && !document.isBelow(found, def))) continue;
      if (skipped == 0) return found;
      const std::string_view parts = whole.substr(0, skipped - 1);
      // If the source did not load, the only known part address is that of the override which adds the node.
      const bool leadsThere = source != nullptr && !entersEmptyCell
                                  ? ofPartsAlone(nullptr).inSource(*source, AddressSegments(parts)) != kNoPart
                                  : document[found].parent == def && holderOf(document, found) == parts;
      return leadsThere ? found : kNoDef;
    } while (throughParts_ && (source != nullptr || Tree::kGuessesParts) && !segments.done());
    return kNoDef;
  }

  /// A resolver for the part segments before an added node. Those segments may not skip parts themselves.
  AddressResolver ofPartsAlone(AddressTrace* trace) const {
    AddressResolver resolver(tree_, nullptr, trace);
    resolver.throughParts_ = false;
    return resolver;
  }

  void traceKey(const Document& document, std::string_view whole, std::string_view key, DefId found) const {
    trace_->lookups.push_back({&document, key});
    if (found != kNoDef) trace_->steps.push_back({&document, key, found});
    traceFormerAddress(*trace_, document, whole, key, found);
  }

  /// Like `afterInstance`, but also tries the alternative that lost, to record a fork.
  template <class SourceOf>
  Target traceInstance(const Document& document, const SourceOf& sourceOf, DefId def, std::string_view whole,
                       AddressSegments& segments) const {
    const Source* source = sourceOf(def);
    const AddressSegments start = segments;
    const std::size_t steps = trace_->steps.size();
    const std::size_t forks = trace_->forks.size();
    const Target next = afterInstance(document, def, source, segments);
    const bool partFound = next.part != kInstanceItself;
    for (AddressSegments rest = start; !rest.done();) {
      trace_->lookups.push_back({&document, rest.take(), def, partFound});
    }
    if (!next) {
      traceFormerAddress(*trace_, document, whole, start.peek(), kNoDef);
      return next;
    }

    if (partFound) {
      if (document[def].firstChild == kNoDef || document[def].holder == kRootHolder) return next;
      AddressResolver untraced(tree_);
      untraced.throughParts_ = throughParts_;
      AddressSegments rest = start;
      const DefId child = descendant(document, def, source, rest);
      if (child != kNoDef && untraced.inFile(document, sourceOf, rest, child)) {
        trace_->forks.push_back(
            {&document, def, tree_.templateOf(source), next.part, child, rest.taken(), true});
      }
      return next;
    }

    // Of the route through the prefab, keep only the lookups: a key added to the prefab could open that
    // route.
    const bool skippedPrefab = source != nullptr && skipsPrefab(document, def, *source, start.peek());
    const PartIndex part = skippedPrefab ? inSource(*source, start) : kNoPart;
    trace_->steps.resize(steps);
    trace_->forks.resize(forks);
    const std::string_view key = segments.taken();
    if (const std::size_t skipped = key.data() - start.rest().data(); skipped > 0 && source != nullptr) {
      ofPartsAlone(trace_).inSource(*source, AddressSegments(start.rest().substr(0, skipped - 1)));
      trace_->forks.resize(forks);
    }
    trace_->steps.push_back({&document, key, next.def});
    if (part != kNoPart && document[def].holder != kRootHolder)
      trace_->forks.push_back({&document, def, tree_.templateOf(source), part, next.def, key, false});
    return next;
  }

  Tree tree_;
  std::string* why_;
  AddressTrace* trace_;
  bool suggests_;
  /// Whether an address may name the parts that lead to a node added by an override, before that node's key.
  bool throughParts_ = true;
  /// How often a lookup has stopped at a cell that is not loaded.
  mutable std::size_t emptyCellsMet_ = 0;
};

}  // namespace diorama
