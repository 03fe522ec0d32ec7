// The Library's walk over what a file uses, which cuts cycles and counts nodes before anything is composed.
#include <fmt/core.h>

#include <algorithm>

#include "compose/prefab_library.hpp"
#include "core/memory.hpp"

namespace diorama {
namespace {

Error tooManyNodes(Location where) {
  return fail("limit",
              fmt::format("this makes more than {} million nodes, the limit for a world; use fewer instances",
                          kMaxNodes / 1'000'000),
              std::move(where))
      .value();
}

Error tooDeep(Location where, bool hasArguments = false) {
  return fail("limit",
              fmt::format("prefabs nest more than {} deep from here; {}", kMaxPrefabDepth,
                          hasArguments ? "if one uses itself, give it arguments with which that ends"
                                       : "unpack some"),
              std::move(where))
      .value();
}

/// The parts of the templates that the instances in a file still need. Each template holds those of all the
/// files below it again, so a few nested files can ask for many times the nodes that they make.
/// `placed` are the bases of an opened scene, which get slots and no templates.
std::size_t partsToCompose(const Configuration& user, std::span<SourceFile* const> placed,
                           std::unordered_set<const Configuration*>& seen) {
  std::size_t parts = 0;
  for (const std::shared_ptr<Configuration>& inner : user.inner) {
    if (!inner->measured || inner->excess || inner->composed || !seen.insert(inner.get()).second) continue;
    const bool isPlaced = !placed.empty() && inner->file == placed[0];
    parts += (isPlaced ? 0 : inner->nodeCount) +
             partsToCompose(*inner, placed.subspan(isPlaced ? 1 : placed.size()), seen);
  }
  return parts;
}

}  // namespace

Result<> Library::checkLimits(const Configuration& configuration, bool composed) {
  if (configuration.excess) return fail(*configuration.excess);
  constexpr std::size_t kBytesForPart = sizeof(Part) + sizeof(PartInfo) + 4 * sizeof(PartIndex);
  const std::size_t budget = assets_.memoryBudget();
  // Each level of nesting holds the nodes at most once, so most files need no exact count.
  if (configuration.nodeCount * (configuration.depth + 1) <= budget / kBytesForPart) return {};
  std::unordered_set<const Configuration*> seen;
  const std::size_t parts =
      (composed && !configuration.composed ? configuration.nodeCount : 0) +
      partsToCompose(configuration,
                     std::span(configuration.bases).first(composed ? 0 : configuration.bases.size()), seen);
  Result<> room = checkMemory(parts * kBytesForPart, budget, "composing its prefabs",
                              "use more instances of smaller prefabs");
  if (!room) room.error().diagnostics.front().where = {configuration.file->path};
  return room;
}

Result<> Library::checkRoomIn(const SourceFile& user, const Configuration& used) {
  if (used.file->failure) return fail(*used.file->failure);
  if (used.excess) return fail(*used.excess);
  if (!used.file->isModel && used.depth >= kMaxPrefabDepth) return fail(tooDeep({user.path}));
  if (user.nodeCount + used.nodeCount > kMaxNodes) return fail(tooManyNodes({user.path}));
  return checkLimits(used, true);
}

void Library::measure(Configuration* user, Configuration& used) {
  if (used.measured || (user != nullptr && user->cycleThrough(used) != nullptr)) return;
  const bool outermost = stack_.empty() && user != nullptr;
  if (outermost) stack_.push_back(user);
  if (const auto start = std::ranges::find(stack_, &used); start != stack_.end()) {
    std::string& chain = user->cycles[{used.file, used.key}];
    std::for_each(start, stack_.end(),
                  [&](const Configuration* step) { chain += step->file->path + " -> "; });
    chain += used.file->path;
    hasCycles_ = true;
  } else if (std::ssize(stack_) <= kMaxPrefabDepth || used.file->isModel) {
    count(used);
  }
  if (outermost) stack_.pop_back();
}

void Library::preloadModels(SourceFile& file, std::span<const DefId> nodes) {
  std::vector<std::string> paths;
  for (const DefId def : nodes) {
    const InstanceFields& instance = *file.document->fields(def)->instance;
    if (instance.kind != Source::Model || instance.path.empty() || (streams_ && instance.streamed) ||
        file.uses[0].contains(instance.path))
      continue;
    const SourceFile& model = *link(file, instance.kind, instance.path).file;
    if (!model.model && !model.failure) paths.push_back(model.path);
  }
  if (paths.size() > 1) assets_.preload(paths);
}

void Library::count(Configuration& configuration) {
  SourceFile& file = *configuration.file;
  load(file);
  const std::vector<DefId> nodes =
      file.document ? file.document->nodesWith(Traits::kInstance) : std::vector<DefId>{};
  configuration.nodeCount = file.model      ? file.model->nodes.size()
                            : file.document ? file.document->liveNodes()
                                            : 0;
  configuration.depth = 0;
  configuration.excess.reset();
  preloadModels(file, nodes);
  stack_.push_back(&configuration);
  bool reachedTheEnd = true;
  const Configuration* last = nullptr;
  for (const DefId def : nodes) {
    if (configuration.routes->leavesOut(*file.document, def)) continue;
    const Instancing instancing = instancingOf(*this, siteOf(configuration, def, Cells::Routed));
    const Configuration* const inner = instancing.configuration.get();
    if (instancing.isComputed) configuration.computedUses.insert(inner->file);
    if (inner == nullptr || configuration.cycleThrough(*inner) != nullptr) continue;
    // One that was left unmeasured leads past the deepest level allowed from where the walk began.
    reachedTheEnd = inner->measured;
    if (reachedTheEnd && std::exchange(last, inner) != inner &&
        configuration.inner.insert(instancing.configuration).second)
      configuration.computedUses.insert(inner->computedUses.begin(), inner->computedUses.end());
    const int depth = reachedTheEnd ? inner->depth : kMaxPrefabDepth;
    configuration.nodeCount += inner->nodeCount;
    configuration.depth = std::max(configuration.depth, inner->file->isModel ? 0 : depth + 1);
    if (configuration.nodeCount <= kMaxNodes && configuration.depth <= kMaxPrefabDepth) continue;
    const Location where =
        file.document->locate(def, {std::string(sourceName(file.document->fields(def)->instance->kind))});
    configuration.excess = configuration.nodeCount > kMaxNodes
                               ? tooManyNodes(where)
                               : tooDeep(where, !inner->arguments->values.empty());
    // The cause of a limit on configurations is passed up as it is.
    if (inner->excess && configurationCount_ >= kMaxConfigurations)
      configuration.excess->diagnostics[0].message = inner->excess->first().message;
    configuration.inner.clear();
    break;
  }
  stack_.pop_back();
  configuration.measured = reachedTheEnd;
  if (configuration.key.empty()) file.nodeCount = configuration.nodeCount;
}

}  // namespace diorama
