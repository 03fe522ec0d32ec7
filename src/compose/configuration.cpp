#include "compose/configuration.hpp"

#include <algorithm>

#include "compose/overrides/composed_values.hpp"
#include "compose/parameters/binding.hpp"
#include "compose/prefab_library.hpp"

namespace diorama {
namespace {

/// Records that the parameters which a value names decide the structure of a file.
void noteStructural(SourceFile& file, const Signature& signature, const Value& value) {
  for (const std::size_t index : parametersNamedBy(value, signature)) {
    const auto computed = signature.computedDefaults.find(index);
    if (file.structural.insert(signature.parameters[index].field.name).second &&
        computed != signature.computedDefaults.end())
      noteStructural(file, signature, computed->second);
  }
}

void noteStructural(SourceFile& file, const Signature& signature, const std::string& name) {
  noteStructural(file, signature, Value(Value::Object{{"$param", name}}));
}

/// Records the variant sets, and the parameters that the file's own text uses for a path or a whole object.
/// Those that it passes on to such parameters of its prefabs are found when it is measured.
void noteOwnStructure(SourceFile& file, const Signature& signature) {
  const auto note = [&](const Fields& fields) {
    forFieldsAndMaterials(fields, [&](const Fields& each, std::string_view /*material*/) {
      for (const Binding& binding : bindingsOf(each)) {
        if (shapesTemplate(*binding.field)) noteStructural(file, signature, binding.value);
      }
    });
  };
  const Document& document = *file.document;
  for (const PrefabParameter& parameter : signature.parameters) {
    if (parameter.isVariantSet) noteStructural(file, signature, parameter.field.name);
  }
  for (const Override& override : document.file().choiceOverrides) note(*override.fields);
  for (const DefId def : document.nodesWith(Traits::kRare)) {
    const Fields& node = *document.fields(def);
    note(node);
    if (!node.instance) continue;
    for (const Override& override : node.instance->overrides) note(*override.fields);
  }
}

SourceFile* fileNamedBy(Library& library, SourceFile& writer, const Fields& bound) {
  return bound.instance->path.empty() ? nullptr : &library.used(writer, *bound.instance);
}

/// The file that the root of `file` is an instance of, by these arguments; null if there is none.
SourceFile* baseOf(Library& library, SourceFile& file, const Arguments& arguments) {
  if (!file.document || !file.document->hasBase()) return nullptr;
  const Document& document = *file.document;
  const std::shared_ptr<const Fields>* naming = &document.fields(document.root());
  for (const VariantSet& set : document.file().variants) {
    for (const VariantChoice& choice : set.choices) {
      for (std::size_t i = choice.begin; i < choice.end && isChosen(set, choice, arguments); ++i) {
        const Override& override = document.file().choiceOverrides[i];
        if (override.address == kRootKey && override.fields->instance) naming = &override.fields;
      }
    }
  }
  // The parameters of the bases are not known yet, so a failure here means nothing.
  Diagnostics ignored;
  const Expressions::Listener quiet(library.expressions(), ignored);
  return fileNamedBy(library, file, *boundFields(library.expressions(), *naming, document, 0, arguments));
}

/// Follows the roots' paths. Each base brings more parameters, by which the next may be chosen.
void findBases(Library& library, Configuration& configuration, const Value& given) {
  std::vector<SourceFile*> chain{configuration.file};
  std::vector<const Document*> documents{configuration.file->document.get()};
  while (true) {
    Diagnostics failures;
    const Expressions::Listener quiet(library.expressions(), failures);
    configuration.arguments =
        resolveArguments(library.expressions(), signatureOf(documents), given, Checked::Yes);
    SourceFile* const base = baseOf(library, *chain.back(), *configuration.arguments);
    if (base == nullptr || std::ssize(chain) > kMaxPrefabDepth) break;
    if (const auto start = std::ranges::find(chain, base); start != chain.end()) {
      // A cycle further down is cut by the first file that is in it.
      if (start != chain.begin()) break;
      for (const SourceFile* step : chain) configuration.baseCycle += step->path + " -> ";
      configuration.baseCycle += base->path;
      configuration.arguments =
          resolveArguments(library.expressions(), signatureOf({documents.data(), 1}), given, Checked::Yes);
      return;
    }
    chain.push_back(base);
    if (!base->document) break;
    documents.push_back(base->document.get());
  }
  if (const Model* model = chain.back()->model.get(); model != nullptr && !model->variants.empty()) {
    Diagnostics failures;
    const Expressions::Listener quiet(library.expressions(), failures);
    configuration.arguments =
        resolveArguments(library.expressions(), signatureOf(documents, nullptr, model), given, Checked::Yes);
  }
  configuration.bases.assign(chain.begin() + 1, chain.end());
}

/// What a node asks of the file that it is an instance of. Its `args` are composed, so they show which of the
/// user's parameters they name.
struct Request {
  SourceFile* file = nullptr;
  Value args;
  /// Set in place of `args` for a variant's root, which passes on all the variant's arguments.
  const Arguments* inherited = nullptr;
  std::vector<Restructuring> restructurings;
};

/// Finds the configuration for a request: the one that is given the structural arguments and no others.
/// Which those are is learnt by measuring, so it tries again until it learns no more.
class Configurer {
 public:
  /// `user` is null for a scene that is being opened.
  Configurer(Library& library, const NodeSite* user, Request request)
      : library_(library),
        user_(user),
        request_(std::move(request)),
        passed_(request_.restructurings.size()) {}

  std::shared_ptr<Configuration> run() {
    std::shared_ptr<Configuration> found = library_.standard(*request_.file).shared_from_this();
    if (!request_.file->document && found->arguments->values.empty()) {
      library_.measure(user_ != nullptr ? &user_->in : nullptr, *found);
      return found;
    }
    for (bool learnt = true; learnt;) {
      // The arguments may choose another base, which has other parameters.
      takeOwnArguments(*found->arguments->signature);
      do {
        found = library_.configuration(*request_.file, given_, restructurings());
      } while (takeOwnArguments(*found->arguments->signature));
      library_.measure(user_ != nullptr ? &user_->in : nullptr, *found);
      if (!found->measured) break;
      learnt = takeOwnArguments(*found->arguments->signature);
      learnt = takeNestedArguments(*found) || learnt;
    }
    return found;
  }

 private:
  void noteOnUser(const Value& value) const {
    if (user_ != nullptr) noteStructural(*user_->in.file, *user_->arguments->signature, value);
  }

  bool takeOwnArguments(const Signature& signature) {
    const std::size_t before = given_.size();
    for (const std::string& name :
         request_.inherited != nullptr ? std::set(request_.file->structural) : std::set<std::string>()) {
      const Value* value = request_.inherited->find(name);
      if (value == nullptr || given_.find(name) != nullptr) continue;
      given_.set(name, *value);
      noteStructural(*user_->in.file, *request_.inherited->signature, name);
    }
    // Of two names for one parameter, the later wins.
    for (auto arg = request_.args.members().rbegin(); arg != request_.args.members().rend(); ++arg) {
      const std::optional<std::size_t> index = signature.indexOf(arg->first);
      if (!index) continue;
      const std::string& name = signature.parameters[*index].field.name;
      if (!request_.file->structural.contains(name) || !seen_.insert(name).second) continue;
      noteOnUser(arg->second);
      if (Result<Value> accepted = signature.accept(*index, withoutBoundForms(arg->second)))
        given_.set(name, std::move(*accepted));
    }
    return given_.size() != before;
  }

  bool takeNestedArguments(Configuration& configuration) {
    bool grew = false;
    for (std::size_t i = 0; i < passed_.size(); ++i) {
      const Restructuring& wanted = request_.restructurings[i];
      const std::shared_ptr<Configuration> nested =
          wanted.args.size() > passed_[i].size() ? nestedIn(configuration, wanted.address) : nullptr;
      if (!nested) continue;
      const Signature& signature = *nested->arguments->signature;
      for (const auto& [name, value] : wanted.args.members()) {
        const std::optional<std::size_t> index = signature.indexOf(name);
        if (!index || !nested->file->structural.contains(signature.parameters[*index].field.name) ||
            passed_[i].find(name) != nullptr)
          continue;
        noteOnUser(value);
        passed_[i].set(name, withoutBoundForms(value));
        grew = true;
      }
    }
    return grew;
  }

  std::shared_ptr<Configuration> nestedIn(Configuration& outer, std::string_view address,
                                          int depth = 0) const {
    if (const auto known = outer.nested.find(address);
        known != outer.nested.end() && !known->second.expired())
      return known->second.lock();
    if (!outer.file->document || depth > kMaxPrefabDepth) return nullptr;
    const Router::Route route =
        Router(library_, *outer.file, outer.bases.empty() ? nullptr : outer.bases[0]).routeOf(address);
    if (route.def == kNoDef) return nullptr;
    std::shared_ptr<Configuration> found = instancingOf(library_, siteOf(outer, route.def)).configuration;
    if (found && !route.rest.empty()) found = nestedIn(*found, route.rest, depth + 1);
    outer.nested[std::string(address)] = found;
    return found;
  }

  std::vector<Restructuring> restructurings() const {
    std::vector<Restructuring> list;
    for (std::size_t i = 0; i < passed_.size(); ++i) {
      const Restructuring& wanted = request_.restructurings[i];
      if (wanted.file != nullptr || passed_[i].size() > 0 || wanted.loads)
        list.push_back({wanted.address, wanted.file, passed_[i], wanted.loads});
    }
    return list;
  }

  Library& library_;
  const NodeSite* user_;
  Request request_;
  /// The structural arguments found so far, of the file itself and of each restructuring.
  Value given_;
  std::vector<Value> passed_;
  std::set<std::string> seen_;
};

bool swapsOrGivesArguments(const Fields& override) {
  return override.instance || (override.set & Fields::kArgs) != 0;
}

/// The addresses, in the node, of the cells that are loaded at a site, with "" for the node itself.
std::vector<std::string_view> loadedCellsAt(const NodeSite& site) {
  std::vector<std::string_view> addresses;
  if (site.cells == Cells::OnDemand) addresses.emplace_back();
  if (site.cells != Cells::Routed) {
    const std::span<const std::string> inWorld = site.in.file->loadedCellsOf(site.def);
    addresses.insert(addresses.end(), inWorld.begin(), inWorld.end());
  }
  for (const RoutedOverride& override : site.routed) {
    if (override.loads) addresses.push_back(override.address);
  }
  return addresses;
}

}  // namespace

const std::string* Configuration::cycleThrough(const Configuration& used) const {
  const auto found = cycles.empty() ? cycles.end() : cycles.find({used.file, used.key});
  return found != cycles.end() ? &found->second : nullptr;
}

void expand(Library& library, Configuration& configuration, const Value& given,
            std::span<const Restructuring> restructurings) {
  static const auto kNoRoutes = std::make_shared<const Routes>();
  configuration.routes = kNoRoutes;
  SourceFile& file = *configuration.file;
  if (file.isModel) {
    // The model may have been released since its standard configuration was made.
    const auto signature =
        file.standard ? file.standard->arguments->signature : signatureOf({}, nullptr, file.model.get());
    configuration.arguments = resolveArguments(library.expressions(), signature, given, Checked::Yes);
    if (!signature->parameters.empty()) file.structural.insert(kModelVariant);
  }
  if (!file.document) return;
  const FileFields& fields = file.document->file();
  if (file.document->hasBase() || fields.params.size() > 0 || !fields.variants.empty())
    findBases(library, configuration, given);
  if (!std::exchange(file.knowsOwnStructure, true) && !configuration.arguments->values.empty())
    noteOwnStructure(file, *configuration.arguments->signature);
  if (fields.choiceOverrides.empty() && restructurings.empty()) return;

  auto routes = std::make_shared<Routes>();
  const Router router(library, file, configuration.bases.empty() ? nullptr : configuration.bases[0]);
  router.addChoices(*routes, *configuration.arguments);
  for (const Restructuring& each : restructurings) {
    auto patch = std::make_shared<Fields>();
    if (each.args.size() > 0) {
      patch->set = Fields::kArgs;
      patch->rare = std::make_shared<RareFields>(RareFields{.args = each.args});
    }
    if (each.address != kRootKey)
      router.add(*routes, {each.address, std::move(patch), {}, each.file, each.loads});
  }
  configuration.routes = std::move(routes);
}

const Document& NodeSite::document() const { return *in.file->document; }

std::shared_ptr<const Fields> NodeSite::bound(Library& library, const std::shared_ptr<const Fields>& own,
                                              int below) const {
  return own->rare ? boundFields(library.expressions(), own, document(), below + up, *arguments) : own;
}

std::shared_ptr<const Fields> NodeSite::bound(Library& library, const RoutedOverride& override,
                                              int below) const {
  if (override.layer.file == nullptr) return override.fields;
  return boundFields(library.expressions(), override.fields, *override.layer.file->document, below + up,
                     *arguments);
}

NodeSite siteOf(Configuration& configuration, DefId def, Cells cells) {
  const bool isRoot = def == kFileDef || (*configuration.file->document)[def].holder == kRootHolder;
  return {configuration, configuration.arguments, def, configuration.routes->to(def), isRoot ? 0 : 1, cells};
}

Instancing instancingOf(Library& library, const NodeSite& site) {
  const Document& document = site.document();
  const std::shared_ptr<const Fields>& node = document.fields(site.def);
  if (!node->instance) return {};
  std::vector<std::string_view> loaded = loadedCellsAt(site);
  if (std::erase(loaded, "") == 0 && library.isCell(*node)) return {};
  SourceFile& file = *site.in.file;
  const bool isRoot = document[site.def].holder == kRootHolder;
  SourceFile* const written = fileNamedBy(library, file, *node);
  if (!isRoot && !node->instance->restructures && site.routed.empty() && loaded.empty() &&
      written != nullptr) {
    Configuration& standard = library.standard(*written);
    if ((node->set & Fields::kArgs) == 0 ||
        (standard.measured && written->knowsOwnStructure && written->structural.empty())) {
      library.measure(&site.in, standard);
      return {standard.shared_from_this()};
    }
  }

  Request request;
  const auto take = [&](const Fields& bound, SourceFile* writer, SourceFile* swapped,
                        const std::string& address) {
    const bool names = bound.instance && writer != nullptr;
    if (names) swapped = fileNamedBy(library, *writer, bound);
    const Value args = bound.rare ? bound.rare->args : Value();
    if (!address.empty()) return request.restructurings.push_back({address, swapped, args});
    if (swapped != nullptr) request.file = swapped;
    if (args.size() > 0) mergeScoped(request.args, args);
  };
  take(*site.bound(library, node), &file, nullptr, "");
  for (const Override& override : node->instance->overrides) {
    if (swapsOrGivesArguments(*override.fields))
      take(*site.bound(library, override.fields), &file, nullptr, override.address);
  }
  for (const RoutedOverride& override : site.routed) {
    if (override.swapped != nullptr || swapsOrGivesArguments(*override.fields))
      take(*site.bound(library, override), override.layer.file, override.swapped, override.address);
  }
  std::ranges::sort(loaded);
  for (const std::string_view address : loaded)
    request.restructurings.push_back({std::string(address), nullptr, {}, true});
  if (isRoot) {
    request.file = site.in.bases.empty() ? nullptr : site.in.bases[0];
    request.args = {};
    request.inherited = site.arguments.get();
  }
  if (request.file == nullptr) return {};
  const bool isComputed = request.file != written;
  // A change to the file must reach this one, though an outer file named it.
  if (isComputed && !file.isScratch) request.file->users.insert(&file);
  return {Configurer(library, &site, std::move(request)).run(), isComputed};
}

std::vector<std::shared_ptr<Configuration>> stackOf(Library& library, Configuration& configuration,
                                                    const SharedArguments& arguments) {
  std::vector<std::shared_ptr<Configuration>> stack{configuration.shared_from_this()};
  while (!stack.back()->bases.empty() && std::ssize(stack) <= kMaxPrefabDepth) {
    Configuration& variant = *stack.back();
    const DefId root = variant.file->document->root();
    std::shared_ptr<Configuration> base =
        instancingOf(library, {variant, arguments, root, variant.routes->to(root), 0}).configuration;
    if (!base || !base->file->document || variant.cycleThrough(*base) != nullptr) break;
    stack.push_back(std::move(base));
  }
  return stack;
}

std::shared_ptr<Configuration> configurationWith(Library& library, SourceFile& file, const Value& args) {
  return Configurer(library, nullptr, {.file = &file, .args = args}).run();
}

}  // namespace diorama
