#include "compose/check/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compose/address/template_tree.hpp"
#include "compose/check/path_check.hpp"
#include "compose/check/value_check.hpp"
#include "compose/overrides/override_index.hpp"
#include "compose/overrides/override_rule.hpp"
#include "compose/paint.hpp"
#include "core/text.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

/// Checks a file as one configuration has it: its instances, its overrides and the choices that are in force.
class FileChecker {
 public:
  FileChecker(Library& library, Configuration& configuration, const SharedArguments& arguments,
              const ComponentRegistry& registry, const std::set<std::string>& scripted, Diagnostics& out)
      : library_(library),
        configuration_(configuration),
        file_(*configuration.file),
        document_(*file_.document),
        arguments_(*arguments),
        reporter_(document_, out),
        finder_(library, configuration, arguments),
        values_(library, finder_, reporter_, registry, scripted) {}

  void run() {
    checkSettings();
    checkDeclarations();
    for (const DefId def : document_.nodesWith(Traits::kAny)) {
      if (!configuration_.routes->leavesOut(document_, def)) checkNode(def);
    }
    checkChoices();
    checkShadowedKeys();
  }

  /// For a configuration that differs from one that was checked in the choice of one set.
  void runOnChoices() {
    checkChoices();
    for (const DefId top : configuration_.routes->additions) {
      for (DefId def = top; def != kNoDef; def = document_.nextBelow(def, top)) checkNode(def);
    }
    for (const auto& [def, routed] : configuration_.routes->byNode) {
      reporter_.def = def;
      if (document_.fields(def)->instance) checkSource(finder_.site(0, def));
    }
  }

 private:
  using Step = Reporter::Step;

  void checkSettings() {
    Value settings = document_.value(kFileDef);
    settings.erase("variants");
    visitLinks(
        settings, fileFieldTable(), document_.file().version, [&](const Link& link, const Value& written) {
          // The runtime reports scripts.
          if (link.field == nullptr || link.field->syntax != Syntax::Path) return;
          const Step step(reporter_, link.at);
          values_.checkNamedFile(
              {link.field, pathBeside(document_.path(), written.asString()), document_.file().version});
        });
  }

  void checkDeclarations() {
    if (document_.file().params.size() == 0) return;
    const Step step(reporter_, {"params"});
    std::vector<const Document*> files;
    for (const StackLevel& level : finder_.levels()) files.push_back(level.document);
    std::vector<DeclarationProblem> problems;
    signatureOf(files, &problems,
                configuration_.bases.empty() ? nullptr : configuration_.bases.back()->model.get());
    for (const auto& [name, message] : problems) {
      const Step entry(reporter_, {name});
      reporter_.report(Severity::Error, "bad-value",
                       fmt::format("the parameter {}: {}", quote(name), message));
    }
    values_.checkData(document_.file().params);
    Diagnostics failures;
    const Expressions::Listener listener(library_.expressions(), failures);
    resolveArguments(library_.expressions(), arguments_.signature, {});
    for (const Diagnostic& failure : failures)
      values_.reportFailure(failure, "a computed default does not stand: ");
  }

  void checkShadowedKeys() {
    const bool hasScene = finder_.levels().size() > 1;
    const Template* model =
        document_.hasBase() && !hasScene ? finder_.templateOf(0, document_.root()) : nullptr;
    if (!hasScene && model == nullptr) return;
    for (DefId def = document_.nextBelow(kFileDef); def != kNoDef; def = document_.nextBelow(def)) {
      const std::string_view key = document_[def].key;
      if (key == kRootKey || (hasScene ? !resolveInStack(finder_.levels().subspan(1), key)
                                       : resolvePart(*model, key) == kNoPart))
        continue;
      reporter_.def = def;
      reporter_.warn(
          "shadowed-key",
          fmt::format("{0} has a node with the key {1} too, now or in `was`; the key leads to this one, and "
                      "{2} to the other, so rename one",
                      fileNameOf(configuration_.bases[0]->path), quote(key),
                      quote(fmt::format("{}/{}", kRootKey, key))));
    }
  }

  void checkNode(DefId def) {
    reporter_.def = def;
    const Fields& node = *document_.fields(def);
    if (!node.instance) return values_.checkFields(node, nullptr);
    const NodeSite site = finder_.site(0, def);
    const Instancing instancing = checkSource(site);
    const bool hasBase = site.up == 0 && finder_.levels().size() > 1;
    const Template* source = hasBase ? nullptr : library_.templateOf(configuration_, instancing).get();
    const bool loaded = hasBase || source != nullptr;
    if (node.rare) {
      // A swap may leave arguments that only the former file took.
      const bool takes = loaded && (!instancing.isComputed || node.instance->path.empty());
      values_.checkFields(node,
                          !takes    ? nullptr
                          : hasBase ? &arguments_
                                    : source->arguments.get(),
                          takes ? fileNameOf(instancing.configuration->file->path) : "");
    }
    if (loaded && node.source == Source::Prefab &&
        (node.rootSource != Source::None || (node.set & Fields::kMaterial) != 0))
      checkOverRoot(node, finder_.fieldsOf({0, {def}})->source);
    if (loaded) checkMaterialNames(node, {0, {def}});
    for (const Override& override : node.instance->overrides) {
      if (hasBase) {
        checkRouted(override, {"overrides", override.address}, 1);
      } else {
        checkOverride(override, source);
      }
    }
    if (source != nullptr) checkComputedValues(site, instancing);
  }

  Instancing checkSource(const NodeSite& site) {
    Instancing instancing = instancingOf(library_, site);
    const Configuration* const used = instancing.configuration.get();
    const std::string* cycle = used != nullptr ? configuration_.cycleThrough(*used) : nullptr;
    const bool isOwnBase = site.up == 0 && !configuration_.baseCycle.empty();
    const bool hasNews = used != nullptr && (used->file->failure || used->excess ||
                                             (used->file->model && seenModels_.insert(used->file).second));
    if (cycle == nullptr && !isOwnBase && !hasNews) return instancing;
    const Step step(reporter_, {std::string(sourceName(document_.fields(site.def)->instance->kind))});
    if (isOwnBase) {
      reporter_.report(Severity::Error, "prefab-cycle",
                       fmt::format("a variant cannot be its own base: {}; give one of these another base",
                                   configuration_.baseCycle));
    } else if (cycle != nullptr) {
      reporter_.report(Severity::Error, "prefab-cycle",
                       fmt::format("a prefab cannot contain itself: {}; remove one of these uses", *cycle));
    }
    if (used == nullptr) return instancing;
    // An override that swaps the file reports a failure at its own line.
    if (used->file->failure && (!instancing.isComputed || document_.fields(site.def)->instance->path.empty()))
      reporter_.relay(used->file->failure->diagnostics);
    if (used->excess) reporter_.relay(used->excess->diagnostics);
    if (used->file->model) reporter_.relay(used->file->model->diagnostics);
    return instancing;
  }

  /// What only this instance's arguments or swaps make go wrong inside its prefab.
  void checkComputedValues(const NodeSite& site, const Instancing& instancing) {
    const Fields& written = *document_.fields(site.def);
    const Configuration& used = *instancing.configuration;
    if ((written.set & Fields::kArgs) == 0 && !written.instance->restructures && used.key.empty()) return;
    const Step step(reporter_, {"args"});
    if (!used.key.empty() && seenConfigurations_.insert(instancing.configuration).second) checkCyclesIn(used);
    // Every node of an opened scene has been composed with these arguments, which would have shown a failure.
    if (file_.users.empty() && !library_.expressions().hasFailed()) return;
    Diagnostics failures = used.key.empty() ? Diagnostics{} : used.composed->failures;
    {
      const Expressions::Listener listener(library_.expressions(), failures);
      ComposedNode node = composeNode(library_, site);
      Instance(node.source).applyOverrides(library_, site, node);
    }
    if (failures.empty()) return;
    const std::shared_ptr<const Template> standard =
        library_.templateOf(configuration_, {configurationWith(library_, *used.file, {})});

    for (const Diagnostic& failure : failures) {
      const bool isInPrefab =
          failure.code == "unknown-param" ||
          (standard && std::ranges::count(standard->failures, failure.message, &Diagnostic::message) > 0);
      if (!isInPrefab)
        values_.reportFailure(failure,
                              fmt::format("with these arguments for {}: ", fileNameOf(used.file->path)));
    }
  }

  void checkCyclesIn(const Configuration& used) {
    if (!used.baseCycle.empty()) {
      reporter_.report(
          Severity::Error, "prefab-cycle",
          fmt::format("this makes a variant its own base: {}; choose another base", used.baseCycle));
    }
    for (const auto& cycle : used.cycles) {
      reporter_.report(
          Severity::Error, "prefab-cycle",
          fmt::format("this makes a prefab contain itself without end: {}; choose other arguments or files",
                      cycle.second));
    }
    for (const SourceFile* file : used.computedUses) {
      if (file->failure && !swappedIn_.contains(file)) reporter_.relay(file->failure->diagnostics);
    }
    for (const std::shared_ptr<Configuration>& inner : used.inner) {
      if (!inner->key.empty() && seenConfigurations_.insert(inner).second) checkCyclesIn(*inner);
    }
  }

  static bool givesMaterial(const Fields& fields) {
    return (fields.set & Fields::kMaterial) != 0 && (materialsOf(fields).empty() || fields.material.set != 0);
  }

  void checkMaterialNames(const Fields& fields, const StackTarget& found) {
    if (materialsOf(fields).empty()) return;
    const Step step(reporter_, {"materials"});
    const Model* const model = finder_.modelOf(found);
    if (model == nullptr) {
      if (finder_.fieldsOf(found)->source != Source::Model)
        reporter_.warn("no-effect",
                       R"(only a model or a model's part takes "materials"; write "material" for a shape)");
      return;
    }
    const auto [known, isNew] = materialNames_.try_emplace(model);
    if (isNew) known->second = materialNamesOf(*model);
    for (const NamedMaterial& named : materialsOf(fields)) {
      const Step entry(reporter_, {named.name});
      if (const auto places = known->second.find(named.name); places != known->second.end()) {
        if (places->second.size() == 1 &&
            std::ranges::count(materialsOf(fields), *places->second.begin(), &NamedMaterial::name) > 0)
          reporter_.warn(
              "no-effect",
              fmt::format("{} is the same material, and its keys win over these; join the two entries",
                          quote(*places->second.begin())));
        continue;
      }
      std::vector<std::string_view> names;
      for (const auto& [name, places] : known->second) {
        if (!places.empty()) names.push_back(name);
      }
      reporter_.warn(
          "unresolved-override",
          fmt::format("the model has no material {}{}", quote(named.name),
                      didYouMeanOrList(named.name, names, "; correct the name, or delete this entry")));
    }
  }

  void checkOverRoot(const Fields& node, Source root) {
    if (node.rootSource != Source::None && node.rootSource != root) {
      const Step step(reporter_, {std::string(sourceName(node.rootSource))});
      reporter_.warn(
          "no-effect",
          fmt::format("the prefab's root has no `{}` whose values this could change; move it to a child",
                      sourceName(node.rootSource)));
    }
    if (givesMaterial(node) && !takesMaterial(root)) {
      const Step step(reporter_, {"material"});
      reporter_.warn(
          "no-effect",
          R"("material" has no effect on a prefab node whose root draws nothing; set it in the override of a part)");
    }
  }

  void checkOverride(const Override& override, const Template* source) {
    // Instances in a row often override the same part, and a clear address is clear for them all.
    PartIndex index = lastClear_.part;
    std::optional<Ambiguity> doubt;
    if (source == nullptr || source != lastClear_.source || override.address != lastClear_.address) {
      trace_.clear();
      index = source != nullptr ? tracePart(*source, override.address, trace_) : kNoPart;
      doubt = ValueCheck::doubtAbout(override.address, trace_, index != kNoPart);
      if (!doubt) lastClear_ = {source, override.address, index};
    }
    if (index != kNoPart && !doubt && isPlain(*override.fields)) return;
    const Step step(reporter_, {"overrides", override.address});
    if (doubt) reporter_.warn(doubt->code, doubt->message);
    if (index != kNoPart) {
      checkPatch(*override.fields, {0, {reporter_.def, index}});
    } else if (source != nullptr && !doubt && !otherChoiceHas(*source, override.address) &&
               !leadsIntoUnloadedCell(*source, override.address)) {
      std::string& why = unresolved_[{source, override.address}];
      if (why.empty()) resolvePart(*source, override.address, &why, values_.maySuggest());
      reporter_.warn("unresolved-override", advised(why, "correct the address, or delete this override"));
    }
  }

  /// An override of a node that a choice adds is kept without a warning while another choice is in force.
  static bool otherChoiceHas(const Template& source, std::string_view address) {
    if (source.model) return false;
    const Document& document = *source.file->document;
    AddressSegments segments(address);
    const DefId def = document.find(segments.take());
    if (def != kNoDef && source.routes->leavesOut(document, def)) return true;
    const bool inBase = def == kNoDef && document.hasBase();
    const Template* inner = TemplateTree::sourceOf(source, inBase ? document.root() : def);
    return inner != nullptr && (inBase || !segments.done()) &&
           otherChoiceHas(*inner, inBase ? address : segments.rest());
  }

  /// The same for an address that starts at the top level of a file of the stack.
  bool otherChoiceHas(std::size_t level, std::string_view address) {
    AddressSegments segments(address);
    const StackTarget first = resolveInStack(finder_.levels().subspan(level), segments.take());
    if (!first || first.target.part != kInstanceItself || segments.done()) return false;
    const Template* source = finder_.templateOf(level + first.level, first.target.def);
    return source != nullptr && otherChoiceHas(*source, segments.rest());
  }

  /// An override whose address starts at the top level of a file of the stack.
  void checkRouted(const Override& override, const FieldPath& at, std::size_t level) {
    const Step step(reporter_, at);
    const std::span<const StackLevel> levels = finder_.levels().subspan(level);
    const std::string_view address = override.address;
    if (address == kRootKey && level > 0)
      return reporter_.warn("unresolved-override",
                            R"(the base's root is this root; write these fields beside "prefab")");
    if (address == kRootKey) return checkPatch(*override.fields, {0, {rootNodeOf(document_)}});
    trace_.clear();
    StackTarget found = resolveInStack(levels, address, nullptr, &trace_);
    found.level += level;
    const std::optional<Ambiguity> doubt = ValueCheck::doubtAbout(address, trace_, static_cast<bool>(found));
    if (doubt) reporter_.warn(doubt->code, doubt->message);
    if (found) {
      if (!isPlain(*override.fields) && !finder_.isUnchosen(found)) checkPatch(*override.fields, found);
    } else if (!doubt && !otherChoiceHas(level, address) && !finder_.leadsIntoUnloadedCell(level, address)) {
      std::string why;
      resolveInStack(levels, address, &why, nullptr, values_.maySuggest());
      reporter_.warn("unresolved-override", advised(why, "correct the address, or delete this override"));
    }
  }

  void checkChoices() {
    reporter_.def = kFileDef;
    for (const VariantSet& set : document_.file().variants) {
      for (const VariantChoice& choice : set.choices) {
        for (std::size_t i = choice.begin; i < choice.end && isChosen(set, choice, arguments_); ++i)
          checkRouted(document_.file().choiceOverrides[i], overrideText(file_, kFileDef, i).at, 0);
      }
    }
  }

  static bool isPlain(const Fields& patch) {
    return !patch.rare && !patch.instance && patch.source == Source::None && patch.material.set == 0;
  }

  void checkPatch(const Fields& patch, const StackTarget& found) {
    if (finder_.isRemoved(found)) return;
    const std::shared_ptr<const Fields> part = finder_.fieldsOf(found);
    const bool inModel = finder_.isInModel(found);
    const auto checkSets = [&](std::string_view field, std::string message) {
      const Step step(reporter_, {std::string(field)});
      if (!overrideCanSet(*part, inModel, field)) reporter_.warn("no-effect", std::move(message));
    };
    if (patch.source != Source::None) {
      checkSets(sourceName(patch.source),
                fmt::format("the part has no `{}` whose values this could change, and an override "
                            "cannot give it another source; remove the part and add a node instead",
                            sourceName(patch.source)));
    }
    checkMaterialNames(patch, found);
    if (givesMaterial(patch) && !inModel && !takesMaterial(part->source)) {
      const Step step(reporter_, {"material"});
      reporter_.warn("no-effect",
                     "only a mesh, a model or a model's part takes a material; override one of those");
    }
    if ((patch.set & Fields::kArgs) != 0)
      checkSets("args", "only a prefab or a model takes arguments; override one of those");
    if (patch.instance) {
      const std::string_view field = sourceName(patch.instance->kind);
      checkSets(field, "the part has no prefab or model to swap; remove the part and add a node instead");
      const SourceFile* file =
          patch.instance->path.empty() ? nullptr : &library_.used(file_, *patch.instance);
      const Step step(reporter_, {std::string(field)});
      swappedIn_.insert(file);
      if (file != nullptr && file->failure) reporter_.relay(file->failure->diagnostics);
    }
    values_.checkFields(patch, (patch.set & Fields::kArgs) != 0 ? finder_.argumentsOf(found).get() : nullptr,
                        "the part's file");
  }

  Library& library_;
  Configuration& configuration_;
  SourceFile& file_;
  const Document& document_;
  const Arguments& arguments_;
  Reporter reporter_;
  PartFinder finder_;
  ValueCheck values_;
  AddressTrace trace_;
  struct {
    const Template* source = nullptr;
    std::string_view address;
    PartIndex part = kNoPart;
  } lastClear_;
  std::unordered_set<const SourceFile*> seenModels_;
  std::map<const Model*, MaterialNames> materialNames_;
  std::unordered_set<const SourceFile*> swappedIn_;
  std::unordered_set<std::shared_ptr<Configuration>> seenConfigurations_;
  std::map<std::pair<const Template*, std::string>, std::string> unresolved_;
};

/// The `parent` overrides that were ignored when the file was composed as a prefab.
void checkLoops(const Configuration& configuration, Diagnostics& out) {
  if (!configuration.composed) return;
  const Template& composed = *configuration.composed;
  for (const auto& [part, address] : composed.loops)
    out.push_back(loopingMove(layersOf(composed, part), address));
}

}  // namespace

Diagnostic loopingMove(std::span<const Layer> layers, std::string_view parent) {
  Location where;
  for (const Layer& layer : layers) {
    const OverrideText text =
        layer.override >= 0 ? overrideText(*layer.file, layer.def, layer.override) : OverrideText{};
    if (text.fields.find("parent") != nullptr)
      where = layer.file->document->locate(layer.def, joined(text.at, FieldPath{"parent"}));
  }
  return {Severity::Error, "bad-value", where,
          fmt::format(
              "under {} this part would be its own ancestor, so it stays where it was; choose another parent",
              quote(parent))};
}

void checkFile(Library& library, SourceFile& file, const ComponentRegistry& registry,
               const std::set<std::string>& scripted, Diagnostics& out, const Value& args) {
  if (!file.document) return;
  Diagnostics found = file.document->warnings();
  const std::shared_ptr<Configuration> opened = configurationWith(library, file, args);
  const SharedArguments arguments =
      resolveArguments(library.expressions(), opened->arguments->signature, args);
  FileChecker(library, *opened, arguments, registry, scripted, found).run();
  // A prefab is judged by its defaults too, whether or not an instance has them.
  if (Library::isComposed(file)) library.templateOf(*opened, {opened});
  checkLoops(*opened, found);

  for (const VariantSet& set : file.document->file().variants) {
    for (const VariantChoice& choice : set.choices) {
      if (choice.begin == choice.end || isChosen(set, choice, *arguments)) continue;
      Value chosen = args;
      chosen.set(set.name, choice.name);
      const std::shared_ptr<Configuration> other = configurationWith(library, file, chosen);
      FileChecker(library, *other,
                  resolveArguments(library.expressions(), other->arguments->signature, chosen), registry,
                  scripted, found)
          .runOnChoices();
    }
  }
  for (const auto& other : file.configurations) {
    if (other.second->composed.use_count() > 1) checkLoops(*other.second, found);
  }
  std::set<std::string> seen;
  std::erase_if(found, [&](const Diagnostic& diagnostic) { return !seen.insert(diagnostic.text()).second; });
  checkMovedPaths(library, file, found);
  const auto order = [&](const Diagnostic& d) {
    return d.where.file == file.document->path() ? std::tuple(0, d.where.line, d.where.column)
                                                 : std::tuple(1, 0, 0);
  };
  std::ranges::stable_sort(found, {}, order);
  out.insert(out.end(), found.begin(), found.end());
}

}  // namespace diorama
