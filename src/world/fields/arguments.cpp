#include "world/arguments.hpp"

#include <fmt/core.h>

#include <diorama/stream.hpp>

#include "compose/overrides/composed_values.hpp"
#include "compose/parameters/argument_scopes.hpp"
#include "core/paths.hpp"
#include "core/raised_flag.hpp"
#include "core/text.hpp"
#include "world/addresses.hpp"
#include "world/describe.hpp"
#include "world/fields/writes.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/scene_stack.hpp"
#include "world/store/slots.hpp"

namespace diorama {
namespace {

std::vector<PrefabParameter> parametersAsWritten(const Signature& signature) {
  std::vector<PrefabParameter> parameters = signature.parameters;
  for (PrefabParameter& parameter : parameters)
    parameter.field.defaultValue = asWritten(parameter.field.defaultValue);
  for (const auto& [index, written] : signature.computedDefaults)
    parameters[index].field.defaultValue = asWritten(written);
  return parameters;
}

Value valuesInForce(WorldState& world, NodeRef node) {
  const SharedArguments arguments = argumentsOf(world, node);
  Value values = Value::Object{};
  for (std::size_t i = 0; i < arguments->values.size(); ++i)
    values.editMembers().emplace_back(arguments->signature->parameters[i].field.name,
                                      evaluateValue(world, node, arguments->values[i]));
  noteReferences(world, values);
  return values;
}

void computeBuiltInFields(Expressions& expressions, Value& object, FieldList rows, const Arguments& arguments,
                          std::string_view writer) {
  std::erase_if(object.editMembers(), [&](Value::Member& member) {
    const FieldSpec* const row = rows.find(member.first);
    if (row != nullptr && isComputed(*row, member.second)) {
      member.second = boundValue(expressions, {row, member.second}, arguments, writer).value_or(Value());
      return member.second.isNull();
    }
    if (row != nullptr && row->syntax == Syntax::Arguments)
      member.second = asWritten(computedValue(expressions, member.second, arguments).value_or(member.second));
    if (row != nullptr && row->syntax == Syntax::Materials) {
      for (auto& [name, keys] : member.second.editMembers()) {
        Value alone = Value::Object{{"material", std::move(keys)}};
        computeBuiltInFields(expressions, alone, rows, arguments, writer);
        keys = alone["material"].isNull() ? Value(Value::Object{}) : alone["material"];
      }
    }
    if (row != nullptr && row->syntax == Syntax::Object)
      computeBuiltInFields(expressions, member.second, row->members, arguments, writer);
    return false;
  });
}

Result<> checkHasNoCycle(const Configuration& configuration) {
  const std::string& chain =
      configuration.cycles.empty() ? configuration.baseCycle : configuration.cycles.begin()->second;
  if (chain.empty() || configuration.key.empty()) return {};
  return fail("prefab-cycle",
              fmt::format("with these arguments a prefab contains itself: {}; give others", chain),
              {configuration.file->path});
}

Value scoped(Value args) {
  scopeValue(args, "", 1);
  return args;
}

Result<> writeSceneArguments(World& owner, SceneState& scene, const Value& args) {
  Value merged = scene.args;
  for (const auto& [name, value] : args.members()) {
    const std::optional<std::size_t> index = scene.arguments->signature->indexOf(name);
    merged.set(index ? scene.arguments->signature->parameters[*index].field.name : name, value);
  }
  return acceptedArguments(owner, scene.id, *scene.placed->file, asWritten(merged), false)
      .map([&](const Value& accepted) {
        WorldState& world = owner.state();
        scene.args = scoped(accepted);
        syncScene(world, scene, {});
        rebindComponents(world);
        world.record({}, Change::kSettings);
        flushComponents(world);
      });
}

}  // namespace

bool standsForScene(const WorldState& world, NodeRef node) {
  return !node.isPart() &&
         (!world.isNode(node.slot) || world.slots.placed(node.slot).level == PlacedFile::kRootLevel);
}

NodeRef sceneScope(const WorldState& world, SceneId scene) { return {world.store->scene(scene)->root}; }

const Template* templateOfNode(const WorldState& world, NodeRef node) {
  const Instance* instance = world.slots.instance(node.slot);
  return instance != nullptr ? templateOfPart(instance->source(), node.part) : nullptr;
}

SharedArguments argumentsOf(WorldState& world, NodeRef node) {
  const SceneState& scene = world.store->sceneOf(node.slot);
  if (standsForScene(world, node)) return scene.arguments;
  const SlotContent& content = world.slots.content(node.slot);
  if (!content.instance) return noArguments();
  Expressions& expressions = world.library.expressions();
  SharedArguments own = content.instance->source().arguments;
  if (content.fields->rare && content.fields->rare->args.size() > 0)
    own = resolveArguments(expressions, own->signature, withoutBoundForms(content.fields->rare->args));
  return ArgumentScopes(expressions, *content.instance, std::move(own),
                        *siteOfSlot(world, node.slot).arguments)
      .of(node.part);
}

NodeRef scopeAbove(const WorldState& world, NodeRef node, int up) {
  for (; up > 0 && node.isPart(); --up)
    node.part = world.slots.instance(node.slot)->source().info[node.part].owner;
  return up == 0 ? node : NodeRef{world.store->sceneOf(node.slot).root};
}

Value computedLayer(WorldState& world, NodeRef node, const Layer& layer, Value fields) {
  if (layer.file->document->file().version < 2 || !holdsComputed(fields)) return fields;
  const SharedArguments arguments =
      layer.file->isScratch ? noArguments() : argumentsOf(world, scopeAbove(world, node, layer.up));
  computeBuiltInFields(world.library.expressions(), fields, nodeFieldTable(), *arguments,
                       layer.file->document->path());
  return fields;
}

Result<Value> acceptedArguments(const World& world, SceneId scene, const Signature& signature,
                                const Value& args, std::string_view fileName) {
  if (!args.isNull() && (!args.isObject() || isDollarForm(args)))
    return fail("bad-value", R"(arguments are an object of names and values, such as {"paint": "#c33"})");
  Value accepted = Value::Object{};
  for (const auto& [name, given] : args.members()) {
    const std::optional<std::size_t> index = signature.indexOf(name);
    if (!index)
      return fail("unknown-field",
                  fmt::format("{} has no parameter {}{}", fileName, quote(name), signature.adviceFor(name)));
    if (holdsComputed(given))
      return fail("bad-value", fmt::format("{} needs a value here, and no `$param` or `$expr`", quote(name)));
    Result<Value> value = signature.accept(*index, replaceForms(given, [&](const Value& form) {
      return form.find("$ref") != nullptr && scene ? Value(world.find(form["$ref"].asString(), scene)) : form;
    }));
    if (!value) return fail("bad-value", "the argument " + value.error().first().message);
    accepted.set(signature.parameters[*index].field.name, std::move(*value));
  }
  return accepted;
}

Result<Value> acceptedArguments(const World& world, SceneId scene, SourceFile& file, const Value& args,
                                bool composed) {
  Library& library = world.state().library;
  const std::shared_ptr<Configuration> configuration = configurationWith(library, file, scoped(args));
  Result<Value> accepted =
      acceptedArguments(world, scene, *configuration->arguments->signature, args, fileNameOf(file.path));
  if (!accepted) return accepted;
  return checkHasNoCycle(*configuration)
      .and_then([&] { return library.checkLimits(*configuration, composed); })
      .and_then([&] { return accepted; });
}

Result<> writeArguments(World& owner, NodeRef node, const Value& args) {
  WorldState& world = owner.state();
  // Only its file can say which arguments it takes.
  if (const NodeId id = world.id(node); world.isNode(node.slot) && isUnloadedCell(world, node)) {
    if (Result<> loaded = owner.streaming().load(id); !loaded || !world.find(id)) return loaded;
    node = world.find(id);
  }
  SceneState& scene = world.store->sceneOf(node.slot);
  const RaisedFlag taking(world.store->takingArguments);
  if (standsForScene(world, node)) return writeSceneArguments(owner, scene, args);
  const Template* const source = templateOfNode(world, node);
  if (source == nullptr)
    return fail("bad-value",
                fmt::format("{} is no instance of a prefab that loaded, so it takes no arguments",
                            quote(addressOf(world, node))));
  const Signature& signature = *source->arguments->signature;
  const Result<Value> accepted =
      acceptedArguments(owner, scene.id, signature, args, fileNameOf(source->file->path));
  if (!accepted) return fail(accepted.error());
  const auto isStructural = [&](const Value::Member& arg) {
    return source->file->structural.contains(arg.first);
  };
  if (!source->file->standard || std::ranges::any_of(accepted->members(), isStructural)) {
    const std::shared_ptr<const RareFields>& rare = world.stateOf(node).fields->rare;
    Value all = rare ? withoutBoundForms(rare->args) : Value();
    mergeScoped(all, scoped(*accepted));
    const std::shared_ptr<Configuration> configuration = configurationWith(world.library, *source->file, all);
    const Result<> fits = checkHasNoCycle(*configuration).and_then([&] {
      return world.library.checkLimits(*configuration, true);
    });
    if (!fits) return fits;
  }
  return writeFields(world, node, Value::Object{{"args", *accepted}});
}

std::vector<PrefabParameter> World::parameters(NodeId instance) const {
  const NodeRef node = state_->findToRead(instance);
  return node ? parametersAsWritten(*argumentsOf(*state_, node)->signature) : std::vector<PrefabParameter>{};
}

std::vector<PrefabParameter> World::sceneParameters(SceneId scene) const {
  state_->noteRead({}, Change::kSettings);
  const SceneState* open = state_->store->scene(scene);
  return open != nullptr ? parametersAsWritten(*open->arguments->signature) : std::vector<PrefabParameter>{};
}

Result<std::vector<PrefabParameter>> World::prefabParameters(const std::string& path, SceneId scene) const {
  const SourceFile* const user = state_->fileOf(scene);
  const std::string joined = user != nullptr ? pathBeside(user->document->path(), path) : path;
  if (isModelName(path)) {
    return state_->library.assets().model(joined).map([](const std::shared_ptr<const Model>& model) {
      return parametersAsWritten(*signatureOf({}, nullptr, model.get()));
    });
  }
  return state_->library.open(joined).map([&](SourceFile* file) {
    return parametersAsWritten(*state_->library.standard(*file).arguments->signature);
  });
}

Value World::arguments(NodeId instance) const {
  const NodeRef node = state_->findToRead(instance);
  return node ? valuesInForce(*state_, node) : Value::Object{};
}

Value World::sceneArguments(SceneId scene) const {
  state_->noteRead({}, Change::kSettings);
  const SceneState* open = state_->store->scene(scene);
  return open != nullptr ? valuesInForce(*state_, {open->root}) : Value::Object{};
}

Result<> World::setArguments(NodeId instance, const Value& args) {
  const NodeRef node = state_->find(instance);
  return node ? writeArguments(*this, node, args) : Result<>{};
}

Result<> World::setSceneArguments(const Value& args, SceneId scene) {
  const SceneState* open = state_->store->scene(scene);
  if (open == nullptr) return fail("unknown-address", "no such scene is open; load one first");
  return writeArguments(*this, {open->root}, args);
}

}  // namespace diorama
