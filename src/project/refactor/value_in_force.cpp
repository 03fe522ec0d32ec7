#include "project/refactor/value_in_force.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <ranges>

#include "compose/composed_node.hpp"
#include "compose/far_parts.hpp"
#include "compose/parameters/argument_scopes.hpp"
#include "compose/parameters/binding.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/definitions.hpp"

namespace diorama {
namespace {

/// As `fieldValue`, but a colour is "#rrggbb" if that says it exactly.
Value readableValue(const FieldSpec& field, const Fields& fields) {
  Value value = fieldValue(field, fields);
  if (field.syntax != Syntax::Color) return value;
  std::string hex = "#";
  for (const Value& channel : value.items())
    hex += fmt::format("{:02x}", std::lround(channel.asNumber() * 255));
  return parseHexColor(hex) == value.asVec3() ? Value(hex) : value;
}

/// The parameters that a value names, and those behind the computed defaults that `args` leave in force.
std::vector<std::size_t> parametersBehind(const Value& value, const Signature& signature, const Value& args) {
  std::map<std::size_t, Value> defaults = signature.computedDefaults;
  for (const auto& argument : args.members()) {
    if (const auto index = signature.indexOf(argument.first)) defaults.erase(*index);
  }
  std::vector<std::size_t> named = parametersNamedBy(value, signature);
  for (std::size_t i = 0; i < named.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    if (const auto computed = defaults.extract(named[i]))
      std::ranges::copy(parametersNamedBy(computed.mapped(), signature), std::back_inserter(named));
  }
  return named;
}

}  // namespace

ComposedTarget::ComposedTarget(const FileReading& reading, Target target)
    : reading_(reading), target_(target) {
  Library& library = reading.view.library();
  SourceFile& file = reading.view.file();
  const NodeSite site = siteOf(*reading.configuration, target.def, Cells::OnDemand);
  ComposedNode node = composeNode(library, site);
  source_ = node.source;
  nodeFields_ = node.fields;
  Fields fields = *node.fields;
  fields.transform = node.transform;
  if (!isPart(target)) {
    arguments_ = node.arguments;
    addNodeLayers(layers_, file, target.def, source_.get(), site.routed, site.up);
  } else {
    Instance& parts = parts_.emplace(source_);
    parts.applyOverrides(library, site, node);
    const Part& part = parts[target.part];
    fields = *part.state.fields;
    fields.transform = exactLocalOf(part);
    fields.set =
        static_cast<std::uint16_t>((fields.set & ~Fields::kSwitches) | (part.state.set & Fields::kSwitches));
    fields.on = part.state.on;
    if (source_->nestedArguments.contains(target.part))
      arguments_ =
          ArgumentScopes(library.expressions(), parts, node.arguments, *site.arguments).of(target.part);
    layers_ = layersOf(*source_, target.part);
    addOverrideLayers(layers_, file, target.def, *source_, target.part, site.routed,
                      source_->info[target.part].level + site.up);
  }
  fields_ = std::make_shared<const Fields>(std::move(fields));
}

std::optional<Layer> ComposedTarget::layerSetting(const FieldPath& path) const {
  for (const Layer& layer : layers_ | std::views::reverse) {
    const Value written = valueOfLayer(layer);
    if (written.find(rivalOf(path[0])) != nullptr) return layer;
    for (std::size_t depth = 1; depth <= path.size(); ++depth) {
      const Value* value = valueAt(written, std::span(path).first(depth));
      if (value != nullptr && (depth == path.size() || !isMergeable(*value))) return layer;
    }
  }
  return std::nullopt;
}

PartIndex ComposedTarget::ownerAt(int up) const {
  PartIndex at = target_.part;
  for (; up > 0 && at != kInstanceItself; --up) at = source_->info[at].owner;
  const bool isRoot = target_.def == rootNodeOf(reading_.view.document());
  return up > 0 || (isRoot && at == kInstanceItself) ? kNoPart : at;
}

bool ComposedTarget::sharesParameters(const Layer& layer) const { return ownerAt(layer.up) == kNoPart; }

bool ComposedTarget::followsComputedArgument(const Layer& layer, const Value& written) const {
  const PartIndex owner = ownerAt(layer.up);
  return owner != kNoPart && namesComputedArgument(owner, written);
}

bool ComposedTarget::defaultFollowsComputedArgument(const Value& computedDefault) const {
  return ownerAt(0) != kNoPart && namesComputedArgument(target_.part, computedDefault);
}

bool ComposedTarget::namesComputedArgument(PartIndex owner, const Value& written) const {
  const Signature& signature = *templateOfPart(*source_, owner)->arguments->signature;
  const Fields& instance =
      owner == kInstanceItself || !parts_ ? *nodeFields_ : *(*parts_)[owner].state.fields;
  if (!instance.rare) return false;
  const std::vector<std::size_t> named = parametersBehind(written, signature, instance.rare->args);
  return std::ranges::any_of(instance.rare->args.members(), [&](const Value::Member& argument) {
    const std::optional<std::size_t> index = signature.indexOf(argument.first);
    return index && std::ranges::count(named, *index) > 0 && holdsComputed(argument.second);
  });
}

Value ComposedTarget::spelt(Value composed) const {
  const FileView& view = reading_.view;
  return replaceForms(std::move(composed), [&](const Value& form) -> Value {
    if (const Value* path = form.find("$file"))
      return Value::Object{{"$asset", pathFrom(view.document().path(), path->asString())}};
    const Value* const address = form.find("$ref");
    if (address == nullptr) return form;
    const PartIndex scope = ownerAt(upOf(form));
    if (scope == kNoPart) return Value::Object{{"$ref", *address}};
    const PartIndex part = resolvePartFrom(*source_, scope, address->asString());
    return part != kNoPart ? Value::Object{{"$ref", view.address({target_.def, part})}} : Value();
  });
}

Value ComposedTarget::pathValue(const FieldSpec& field) const {
  std::string path;
  if (field.syntax == Syntax::Instance) {
    const Template* const source = source_ ? templateOfPart(*source_, target_.part) : nullptr;
    if (source != nullptr) path = source->file->path;
  } else if (field.syntax == Syntax::Factory) {
    const Value make = fields_->rare ? fields_->rare->make : Value();
    if (!field.namesFile(make["fn"].asString())) return make["fn"];
    path = make["$file"].asString();
  } else {
    path = fieldValue(field, *fields_).asString();
  }
  if (path.empty()) return {};
  return Value::Object{{"$asset", pathFrom(reading_.view.document().path(), path)}};
}

bool ComposedTarget::inheritedSwitch(const FieldSpec& field) const {
  if ((fields_->set & field.bit) != 0) return (fields_->on & field.bit) != 0;
  const DefId root = rootNodeOf(reading_.view.document());
  if (target_.def == root && !isPart(target_)) return true;
  const Target parent = reading_.view.parent(target_);
  return ComposedTarget(reading_, !parent || parent.def == kFileDef ? Target{root} : parent)
      .inheritedSwitch(field);
}

std::optional<Value> ComposedTarget::materialKey(const Fields& material, const FieldSpec& key) const {
  if (givesField(material, key)) return readableValue(key, material);
  const FileField* const base = materialFileOf(material);
  if (base == nullptr) return std::nullopt;
  const Result<Fields>& shared = reading_.view.library().materialFile(*base);
  return shared && givesField(*shared, key) ? std::optional(readableValue(key, *shared)) : std::nullopt;
}

std::optional<Value> ComposedTarget::builtIn(const FieldSpec& field) const {
  if (field.syntax == Syntax::Switch && (field.bit & Flags::kNearest) != 0) return inheritedSwitch(field);
  if (field.name.whole == "light.intensity") return lightOf(*fields_, nullptr).value_or(Light{}).intensity;
  if (field.name.whole == "light.shadows") return lightOf(*fields_, nullptr).value_or(Light{}).castsShadows();
  if (field.name.holder() == "material" && !field.file) {
    if (std::optional<Value> given = materialKey(*fields_, field)) return given;
    const bool inModel = isPart(target_) && source_->info[target_.part].modelNode != nullptr;
    if (inModel || fields_->source == Source::Model) return std::nullopt;
    if (const FileField* const base = materialFileOf(*fields_))
      return readableValue(field, reading_.view.library().materialFile(*base).value_or(Fields{}));
  }
  if (field.file) return pathValue(field);
  Value value = readableValue(field, *fields_);
  return value.isNull() ? std::nullopt : std::optional(std::move(value));
}

}  // namespace diorama
