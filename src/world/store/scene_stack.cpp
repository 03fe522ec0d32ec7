#include "world/store/scene_stack.hpp"

#include <algorithm>
#include <ranges>

#include "compose/address/stack_address.hpp"
#include "core/value_identity.hpp"
#include "document/format/field_path.hpp"
#include "world/addresses.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/moves.hpp"
#include "world/store/placer.hpp"
#include "world/store/slots.hpp"

namespace diorama {
namespace {

bool showsRoot(const PlacedFile& placed) {
  const Document& document = *placed.file->document;
  return document.root() != kNoDef || !placed.routes.to(kFileDef).empty();
}

void copyGivenSettings(FileFields& to, const FileFields& from, const Value& given, FieldList rows) {
  for (const auto& [key, value] : given.members()) {
    const FieldSpec* const row = rows.find(key, from.version);
    if (row == nullptr) continue;
    if (row->syntax != Syntax::Object) {
      row->storage.copy(&to, &from);
      continue;
    }
    if (row->storage) row->storage.in(&to);
    copyGivenSettings(to, from, value, row->members);
  }
}

std::shared_ptr<const FileFields> inheritedSettings(const SceneState& scene) {
  if (scene.levels.size() == 1) return nullptr;
  auto settings = std::make_shared<FileFields>();
  for (const std::shared_ptr<PlacedFile>& level : scene.levels | std::views::reverse) {
    const Document& document = *level->file->document;
    Value given = document.value(kFileDef);
    std::erase_if(given.editMembers(), [](const Value::Member& member) {
      return member.first != "env" && member.first != "camera";
    });
    copyGivenSettings(*settings, document.file(), given, fileFieldTable());
  }
  return settings;
}

/// The nodes whose parents the file names by an address: those that its root's overrides or its choices add.
std::vector<DefId> addedElsewhere(const PlacedFile& level) {
  const Document& document = *level.file->document;
  std::vector<DefId> defs;
  const DefId root = document.root();
  for (DefId def = root != kNoDef ? document[root].firstChild : kNoDef; def != kNoDef;
       def = document[def].next)
    defs.push_back(def);
  if (document.file().choiceOverrides.empty()) return defs;
  for (DefId def = document[kFileDef].firstChild; def != kNoDef; def = document[def].next) {
    if (document[def].holder >= 0) defs.push_back(def);
  }
  return defs;
}

/// One change to a scene's stack.
class StackSync {
 public:
  StackSync(WorldState& world, SceneState& scene) : world_(world), scene_(scene) {}

  /// Works out the levels, the arguments and the routes, and notes the nodes for which those differ.
  void restack() {
    Library& library = world_.library;
    SourceFile& file = *scene_.placed->file;
    const std::shared_ptr<Configuration> own = scene_.args.size() > 0
                                                   ? configurationWith(library, file, scene_.args)
                                                   : library.standard(file).shared_from_this();
    const SharedArguments before = std::exchange(
        scene_.arguments, resolveArguments(library.expressions(), own->arguments->signature, scene_.args));
    argumentsChanged_ = differ(*before, *scene_.arguments);
    const std::vector<std::shared_ptr<PlacedFile>> old = std::exchange(scene_.levels, {});
    for (std::shared_ptr<Configuration>& configuration : stackOf(library, *own, scene_.arguments)) {
      const auto known = std::ranges::find(old, configuration->file, &PlacedFile::file);
      const bool stays = known != old.end() && std::ranges::count(scene_.levels, *known) == 0;
      const PlacedFile* const variant = scene_.levels.empty() ? nullptr : scene_.levels.back().get();
      PlacedFile& level = *scene_.levels.emplace_back(
          stays ? *known
                : std::make_shared<PlacedFile>(PlacedFile{scene_.id, Origin::File, configuration->file}));
      level.level = static_cast<int>(scene_.levels.size()) - 1;
      level.configuration = std::move(configuration);
      const Routes former = std::exchange(level.routes, routesOf(library, *scene_.arguments, level, variant));
      touchDifferences(level, former);
    }
    for (const std::shared_ptr<PlacedFile>& level : old) {
      if (std::ranges::count(scene_.levels, level) == 0) gone_.push_back(level);
    }
    levelsChanged_ = old != scene_.levels;
    scene_.settings = inheritedSettings(scene_);
  }

  void build() {
    placeRoot();
    for (const std::shared_ptr<PlacedFile>& level : scene_.levels | std::views::reverse) {
      Placer placer(world_, scene_, level);
      placer.build({scene_.top()}, world_.slots[scene_.top()].children.last);
      if (std::vector<DefId> added = addedElsewhere(*level); !added.empty())
        Placer(world_, scene_, level).sync(std::move(added));
    }
    world_.store->moves.stale = world_.store->moves.stale || hasRoutes();
  }

  bool sync(const TouchedNodes& touched, std::span<const SlotIndex> refilled) {
    std::vector<NodeId> toRefill;
    toRefill.reserve(refilled.size());
    for (const SlotIndex slot : refilled) toRefill.push_back(world_.id({slot}));
    for (const SlotIndex slot : parkMovedSlots(world_, scene_))
      touched_[world_.slots.placed(slot).file].push_back(world_.slots[slot].def);
    for (const std::shared_ptr<PlacedFile>& level : gone_) destroyLevel(*level);
    const bool topChanged = placeRoot();
    bool changedAddresses = topChanged || levelsChanged_;
    if (levelsChanged_) world_.record({}, Change::kSettings);
    for (const std::shared_ptr<PlacedFile>& level : scene_.levels | std::views::reverse) {
      std::vector<DefId> defs = std::move(touched_[level->file]);
      if (const auto own = touched.find(level->file); own != touched.end())
        defs.insert(defs.end(), own->second.begin(), own->second.end());
      appendDependents(*level, topChanged || levelsChanged_, defs);
      std::ranges::sort(defs);
      defs.erase(std::unique(defs.begin(), defs.end()), defs.end());
      Placer placer(world_, scene_, level);
      for (const NodeId node : toRefill) {
        if (!world_.find(node)) continue;
        const PlacedFile& placed = world_.slots.placed(node.slot);
        const bool belongs =
            placed.origin == Origin::File
                ? &placed == level.get() && !std::ranges::binary_search(defs, world_.slots[node.slot].def)
                : level->level == 0;
        if (belongs) placer.refill(node.slot);
      }
      placer.sync(std::move(defs));
      changedAddresses = changedAddresses || placer.changedAddresses();
    }
    if (scene_.rootNode != 0) fitSlot(world_, scene_.rootNode);
    world_.store->moves.stale = world_.store->moves.stale || hasRoutes() || !world_.store->moves.empty();
    return changedAddresses || rootPartsChanged_;
  }

 private:
  static bool differ(const Arguments& a, const Arguments& b) {
    const auto sameNames = [](const PrefabParameter& x, const PrefabParameter& y) {
      return x.field.name == y.field.name && x.field.options.was == y.field.options.was;
    };
    return !std::ranges::equal(a.signature->parameters, b.signature->parameters, sameNames) ||
           !std::ranges::equal(a.values, b.values,
                               [](const Value& x, const Value& y) { return identical(x, y); });
  }

  bool hasRoutes() const {
    return std::ranges::any_of(scene_.levels,
                               [](const auto& level) { return !level->routes.byNode.empty(); });
  }

  void touchDifferences(const PlacedFile& level, const Routes& former) {
    const auto same = [](const RoutedOverride& a, const RoutedOverride& b) {
      return a.fields == b.fields && a.address == b.address;
    };
    for (const auto& [def, routed] : level.routes.byNode) {
      if (argumentsChanged_ || !std::ranges::equal(routed, former.to(def), same))
        touched_[level.file].push_back(def);
    }
    for (const auto& entry : former.byNode) {
      if (level.routes.to(entry.first).empty()) touched_[level.file].push_back(entry.first);
    }
  }

  /// The nodes that code has taken out from under those that a choice or an override adds.
  void appendMovedAdditions(const PlacedFile& level, std::vector<DefId>& defs) const {
    for (const DefId top : addedElsewhere(level)) {
      for (DefId def = top; def != kNoDef; def = level.file->document->nextBelow(def, top)) {
        if (def < level.slotOf.size() && world_.slots.heads[level.slotOf[def]].reparented)
          defs.push_back(def);
      }
    }
  }

  void appendDependents(const PlacedFile& level, bool allTopNodes, std::vector<DefId>& defs) const {
    const Document& document = *level.file->document;
    std::ranges::copy(addedElsewhere(level), std::back_inserter(defs));
    if (argumentsChanged_) appendMovedAdditions(level, defs);
    if (argumentsChanged_ && document.file().version > 1)
      std::ranges::copy(document.nodesWith(Traits::kRare), std::back_inserter(defs));
    for (DefId def = allTopNodes ? document[kFileDef].firstChild : kNoDef; def != kNoDef;
         def = document[def].next)
      defs.push_back(def);
  }

  void destroyLevel(const PlacedFile& level) {
    for (const SlotIndex& slot : level.slotOf) {
      if (slot != 0) destroySlot(world_, slot, false);
    }
  }

  /// Makes, fills or ends the slot of `__root`. Returns whether the top-level nodes have another parent now.
  bool placeRoot() {
    const bool wanted = !scene_.rootDropped && std::ranges::any_of(scene_.levels, [](const auto& level) {
      return showsRoot(*level);
    });
    const SlotIndex old = scene_.rootNode;
    if (wanted && old != 0) rootPartsChanged_ = fillSlot(world_, old);
    if (wanted == (old != 0)) return false;
    SlotTable& slots = world_.slots;
    std::vector<SlotIndex> children;
    for (SlotIndex child = slots[scene_.top()].children.first; child != 0; child = slots[child].next)
      children.push_back(child);
    scene_.rootNode = 0;
    if (wanted) {
      const auto file = *world_.library.scratch(std::move(*Document::fromValue(
          Value::Object{{"root", Value::Object{}}}, scene_.placed->file->document->path())));
      auto placed =
          std::make_shared<PlacedFile>(PlacedFile{scene_.id, Origin::File, file.get(), file, {0, 0}});
      placed->level = PlacedFile::kRootLevel;
      scene_.rootNode = allocateSlot(world_, slots.newContent(std::move(placed)), 1);
      slots.link(scene_.rootNode, {scene_.root}, 0);
      fillSlot(world_, scene_.rootNode);
      fitSlot(world_, scene_.rootNode);
    }
    for (const SlotIndex child : children) {
      slots.unlink(child);
      slots.link(child, {scene_.top()}, slots[scene_.top()].children.last);
      slots.markMoved(child);
      fitSlot(world_, child);
      world_.record(world_.id({child}), Change::kHierarchy | Change::kRestyled);
    }
    if (!wanted) destroySlot(world_, old, false);
    world_.record({}, Change::kHierarchy);
    return true;
  }

  WorldState& world_;
  SceneState& scene_;
  TouchedNodes touched_;
  std::vector<std::shared_ptr<PlacedFile>> gone_;
  bool argumentsChanged_ = false;
  bool levelsChanged_ = false;
  bool rootPartsChanged_ = false;
};

}  // namespace

Routes routesOf(Library& library, const Arguments& arguments, const PlacedFile& placed,
                const PlacedFile* variant) {
  Routes routes;
  const std::vector<SourceFile*>& bases = placed.configuration->bases;
  const Router router(library, *placed.file, bases.empty() ? nullptr : bases[0]);
  router.addChoices(routes, arguments);
  if (variant == nullptr) return routes;
  const DefId root = variant->file->document->root();
  const std::vector<Override>& overrides = variant->file->document->fields(root)->instance->overrides;
  for (std::size_t i = 0; i < overrides.size(); ++i) {
    if (overrides[i].address != kRootKey)
      router.add(routes,
                 {overrides[i].address, overrides[i].fields, {variant->file, root, static_cast<int>(i)}});
  }
  for (const RoutedOverride& override : variant->routes.to(root)) {
    if (!override.address.empty() && override.address != kRootKey) router.add(routes, override);
  }
  return routes;
}

void buildScene(WorldState& world, SceneState& scene) {
  StackSync stack(world, scene);
  stack.restack();
  stack.build();
}

bool syncScene(WorldState& world, SceneState& scene, const TouchedNodes& touched,
               std::span<const SlotIndex> refilled) {
  StackSync stack(world, scene);
  stack.restack();
  return stack.sync(touched, refilled);
}

void refillKeepingPlace(WorldState& world, SlotIndex slot) {
  SceneState& scene = world.store->sceneOf(slot);
  const std::shared_ptr<PlacedFile> placed = world.slots.content(slot).placed;
  Placer placer(world, scene, placed);
  placer.refill(slot);
  placer.sync({});
  if (!placer.changedAddresses()) return;
  for (const std::shared_ptr<PlacedFile>& level : scene.levels | std::views::reverse) {
    if (std::vector<DefId> added = addedElsewhere(*level); !added.empty())
      Placer(world, scene, level).sync(std::move(added));
  }
  const std::string address = addressOf(world, {slot});
  std::vector<std::string_view> keys{std::string_view(address).substr(address.rfind('/') + 1)};
  if (const std::shared_ptr<const RareFields>& rare = world.slots.content(slot).fields->rare)
    keys.insert(keys.end(), rare->was.begin(), rare->was.end());
  rebindComponents(world, keys);
}

NodeSite siteOf(const SceneState& scene, const PlacedFile& placed, DefId def) {
  if (placed.origin != Origin::File) return siteOf(*placed.file->standard, def);
  return {*placed.configuration, scene.arguments, def, placed.routes.to(def)};
}

NodeSite siteOfSlot(const WorldState& world, SlotIndex slot) {
  const PlacedFile& placed = world.slots.placed(slot);
  const SceneState& scene = world.store->sceneOf(slot);
  if (placed.level != PlacedFile::kRootLevel) return siteOf(scene, placed, world.slots[slot].def);
  return siteOf(scene, *scene.levels.back(), rootNodeOf(*scene.levels.back()->file->document));
}

ComposedNode composeSlot(WorldState& world, SlotIndex slot, const NodeSite& site) {
  ComposedNode node = composeNode(world.library, site);
  if (world.slots.placed(slot).level != PlacedFile::kRootLevel) return node;
  const SceneState& scene = world.store->sceneOf(slot);
  for (const std::shared_ptr<PlacedFile>& level : scene.levels | std::views::reverse | std::views::drop(1)) {
    ComposedNode variant = composeNodeOver(
        world.library, siteOf(scene, *level, level->file->document->root()), asPrefabRoot(node).get());
    node.fields = std::move(variant.fields);
    node.transform = variant.transform;
  }
  node.moves.clear();
  return node;
}

bool isRemovedByOverride(WorldState& world, const SceneState& scene, const PlacedFile& placed, DefId def) {
  for (const RoutedOverride& override : placed.routes.to(def) | std::views::reverse) {
    if (override.address.empty() && (override.fields->set & Fields::kRemoved) != 0)
      return (siteOf(scene, placed, def).bound(world.library, override)->on & Fields::kRemoved) != 0;
  }
  return false;
}

bool isMovedByOverride(const PlacedFile& placed, DefId def) {
  return std::ranges::any_of(placed.routes.to(def), [](const RoutedOverride& override) {
    return override.address.empty() && (override.fields->set & Fields::kParent) != 0;
  });
}

NodeRef findInStack(const WorldState& world, const SceneState& scene, std::size_t level,
                    std::string_view address, std::string* why, bool* isLeftOut) {
  if (address == kRootKey && scene.rootNode != 0) return {scene.rootNode};
  const auto slotOf = [&scene](std::size_t at, DefId def) -> SlotIndex {
    const PlacedFile& placed = *scene.levels[at];
    if ((*placed.file->document)[def].holder == kRootHolder) return scene.rootNode;
    return def < placed.slotOf.size() ? placed.slotOf[def] : 0;
  };
  const auto templateOf = [&](std::size_t at, DefId def) -> const Template* {
    const Instance* instance = world.slots.instance(slotOf(at, def));
    return instance != nullptr ? &instance->source() : nullptr;
  };
  const auto levelAt = [&](std::size_t at) {
    return StackLevel{scene.levels[at]->file->document.get(),
                      [&templateOf, at](DefId def) { return templateOf(at, def); }};
  };
  StackTarget found;
  if (level + 1 == scene.levels.size()) {
    found = resolveInStack(std::array{levelAt(level)}, address, why);
  } else {
    std::vector<StackLevel> levels;
    for (std::size_t at = level; at < scene.levels.size(); ++at) levels.push_back(levelAt(at));
    found = resolveInStack(levels, address, why);
  }
  // An instance that is left out has no parts to look among.
  if (const std::size_t slash = address.find('/');
      !found && isLeftOut != nullptr && slash != std::string_view::npos)
    findInStack(world, scene, level, address.substr(0, slash), nullptr, isLeftOut);
  if (!found) return {};
  const SlotIndex slot = slotOf(level + found.level, found.target.def);
  if (isLeftOut != nullptr)
    *isLeftOut = slot == 0 && !scene.levels[level + found.level]->routes.leavesOut(
                                  *scene.levels[level + found.level]->file->document, found.target.def);
  if (why != nullptr) *why = "it is removed, or is below a part that is gone";
  return slot != 0 ? NodeRef{slot, found.target.part} : NodeRef{};
}

std::string addressInStack(const SceneState& scene, const PlacedFile& placed, DefId def) {
  if (placed.level == PlacedFile::kRootLevel) return std::string(kRootKey);
  std::string address((*placed.file->document)[def].key);
  for (int level = placed.level - 1; level >= 0; --level) {
    const Document& variant = *scene.levels[level]->file->document;
    address = addressThrough(variant, variant.root(), std::move(address));
  }
  return address;
}

}  // namespace diorama
