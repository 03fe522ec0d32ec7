// The part of Fold that writes what code has changed in cells that are not loaded. It knows those nodes by
// their addresses alone, so that a save reads no cell.
#include <optional>
#include <utility>

#include "compose/overrides/composed_values.hpp"
#include "document/format/component_values.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/save/fold.hpp"

namespace diorama {
namespace {

/// Sets each value of `fields` inside the object at `path`. What stands at `path[top]` is a node's field.
Result<> setUnloadedFields(FieldSplices& text, const ComponentRegistry& registry, const RareFields* source,
                           const Value& fields, FieldPath& path, std::size_t top) {
  for (const auto& [key, value] : fields.members()) {
    path.push_back(key);
    const FieldPath inNode(path.begin() + static_cast<std::ptrdiff_t>(top), path.end());
    const bool typed = inNode.size() > 2 && inNode[0] == "components" && registry.find(inNode[1]) != nullptr;
    const FieldInfo* field = typed ? componentFieldAt(registry, inNode) : nullptr;
    const std::optional<Value> written = text.value(path);
    const bool isWhole =
        !isMergeable(value) || value.size() == 0 || (inNode.size() == 2 && inNode[0] == "args") ||
        (typed && (field == nullptr || !isSingleStruct(*field))) || (written && !isMergeable(*written));
    Result<> result;
    if (const std::string rival(inNode.size() == 1 ? rivalOf(key) : ""); !rival.empty())
      text.unset(joined(FieldPath(path.begin(), path.end() - 1), {&rival, 1}), top);
    if (isWhole) {
      Value whole = value;
      if (const Value* below = typed && source != nullptr
                                   ? valueAt(source->components, std::span(inNode).subspan(1))
                                   : nullptr)
        nullDroppedKeys(whole, *below);
      // A component that code added with its defaults must not empty the one that an earlier save wrote.
      if (!written || value != Value::Object{} || typed || !isMergeable(*written))
        result = text.set(path, whole);
    } else {
      result = setUnloadedFields(text, registry, source, value, path, top);
    }
    if (!result) return result;
    path.pop_back();
  }
  return {};
}

}  // namespace

Result<> Fold::writeUnloaded() {
  std::vector<UnloadedWrites> all =
      unloadedWrites(live_, editing_.scene, [&](SlotIndex slot) { return savedAddress(slot, 0); });
  if (all.empty()) return {};
  Document& document = editing_.document();
  FieldBatch batch(document);
  for (UnloadedWrites& writes : all) {
    if (!matters(writes.near) || writes.address.empty()) continue;
    DefId def = writes.slot != 0                       ? defOf(writes.slot)
                : writes.file == &editing_.view.file() ? writes.def
                                                       : kNoDef;
    std::string address = writes.part;
    if (def == kNoDef) {
      def = document.root();
      address = writes.part.empty() ? writes.address : writes.address + "/" + writes.part;
    }
    if (def == kNoDef || !document[def].alive) continue;
    if (Result<> allowed = checkVersionAllows(editing_.world(), document, writes.fields); !allowed)
      return allowed;
    relativize(writes.fields);
    addressNodes(writes.fields, writes.near, {"components"});
    FieldPath path = address.empty() ? FieldPath{} : FieldPath{"overrides", address};
    if (Result<> set = setUnloadedFields(batch.of(def), live_.registry, writes.source.get(), writes.fields,
                                         path, path.size());
        !set)
      return set;
  }
  return batch.finish();
}

}  // namespace diorama
