#include "compose/routes.hpp"

#include <algorithm>

#include "compose/address/address_resolver.hpp"
#include "compose/prefab_library.hpp"

namespace diorama {
namespace {

/// Looks just far enough into a prefab to tell one of its parts from a node that is added below its instance.
struct FirstKeyTree {
  using Source = SourceFile;
  static constexpr bool kGuessesParts = true;

  Library* library;
  /// How many more bases may be followed, since they may lead in a circle.
  int* basesLeft;

  static const Template* templateOf(const SourceFile* /*source*/) { return nullptr; }
  static const Document* documentOf(const SourceFile& source) { return source.document.get(); }
  const SourceFile* sourceOf(const SourceFile& source, DefId def) const {
    return def == source.document->root() && --*basesLeft > 0 ? usedBy(const_cast<SourceFile&>(source), def)
                                                              : nullptr;
  }
  const SourceFile* usedBy(SourceFile& user, DefId def) const {
    if (library->isCell(*user.document->fields(def))) return nullptr;
    const InstanceFields& instance = *user.document->fields(def)->instance;
    const SourceFile* file = instance.path.empty() ? nullptr : &library->used(user, instance);
    return file != nullptr && (file->document || file->model) ? file : nullptr;
  }
  static PartIndex modelPart(const SourceFile& source, AddressSegments segments, std::string* /*why*/,
                             bool /*suggests*/) {
    const auto isFirst = [&](const ModelNode& node) {
      return node.parent < 0 && node.segment == segments.peek();
    };
    return source.model && std::ranges::any_of(source.model->nodes, isFirst) ? 0 : kNoPart;
  }
  static PartIndex partAt(const SourceFile& /*source*/, Target /*target*/, std::string* /*why*/) { return 0; }
};

DefId topNodeAbove(const Document& document, DefId def) {
  while (def != kFileDef && document[def].parent != kFileDef) def = document[def].parent;
  return def;
}

}  // namespace

bool Routes::leavesOut(const Document& document, DefId def) const {
  if (document.file().choiceOverrides.empty()) return false;
  const DefId top = topNodeAbove(document, def);
  return document[top].holder >= 0 && std::ranges::count(additions, top) == 0;
}

bool isChosen(const VariantSet& set, const VariantChoice& choice, const Arguments& arguments) {
  const std::optional<std::size_t> index = arguments.signature->indexOf(set.name);
  return index &&
         arguments.signature->accept(*index, choice.name).value_or(choice.name) == arguments.values[*index];
}

Router::Route Router::routeOf(std::string_view address) const {
  const Document& document = *file_.document;
  if (address == kRootKey) return {rootNodeOf(document)};
  AddressSegments segments(address);
  // Most addresses start with the key of a node below which the file adds nothing.
  const DefId first = document.find(segments.peek());
  if (first != kNoDef && (segments.peek() == address ||
                          (document[first].firstChild == kNoDef && document.fields(first)->instance))) {
    segments.take();
    return {first, segments.rest()};
  }
  int basesLeft = 4 * kMaxPrefabDepth;
  const FirstKeyTree tree{&library_, &basesLeft};
  const DefId root = document.root();
  const auto sourceOf = [&](DefId def) { return def == root ? base_ : tree.usedBy(file_, def); };
  const Target target = AddressResolver(tree).inFile(document, sourceOf, segments);
  if (target && target.part == kInstanceItself) return {target.def};
  // It leads into an instance. If it names nothing there it goes in all the same, since a swap may supply the
  // part.
  while (!segments.done()) {
    const std::string_view key = segments.peek();
    const bool isOwn =
        document.find(key) != kNoDef || (target.def != root && document.findFormer(key) != kNoDef);
    if (!isOwn && (!target || target.def == root))
      return document.hasBase() ? Route{root, segments.rest()} : Route{};
    const DefId def = findKeyOrFormer(document, segments.take());
    if (def != kNoDef && document.fields(def)->instance && (!target || target.def == def))
      return segments.done() || !segments.rest().empty() ? Route{def, segments.rest()} : Route{};
  }
  return {};
}

void Router::add(Routes& routes, RoutedOverride override) const {
  const Route route = routeOf(override.address);
  if (route.def == kNoDef || override.address.ends_with('/')) return;
  override.address = std::string(route.rest);
  routes.byNode[route.def].push_back(std::move(override));
}

void Router::addChoices(Routes& routes, const Arguments& arguments) const {
  const Document& document = *file_.document;
  const std::vector<Override>& overrides = document.file().choiceOverrides;
  if (overrides.empty()) return;
  std::vector<bool> inForce(overrides.size());
  for (const VariantSet& set : document.file().variants) {
    for (const VariantChoice& choice : set.choices) {
      if (!isChosen(set, choice, arguments)) continue;
      for (std::size_t i = choice.begin; i < choice.end; ++i) {
        inForce[i] = true;
        add(routes, {overrides[i].address, overrides[i].fields, {&file_, kFileDef, static_cast<int>(i)}});
      }
    }
  }
  for (DefId def = document[kFileDef].firstChild; def != kNoDef; def = document[def].next) {
    const std::int32_t holder = document[def].holder;
    if (holder < 0 || !inForce[holder]) continue;
    // Its parent may be a node that an earlier override adds, but not a later one: those could form a loop.
    const DefId parent = routeOf(overrides[holder].address).def;
    if (parent != kNoDef && !routes.leavesOut(document, parent)) routes.additions.push_back(def);
  }
}

}  // namespace diorama
