#include "edit/addresses/file_readings.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>
#include <unordered_map>

#include "compose/overrides/override_index.hpp"
#include "compose/parameters/binding.hpp"

namespace diorama {
namespace {

/// The values of a parameter that shapes the file, if they can be listed.
Value::Array shapingValuesOf(const SourceFile& file, const PrefabParameter& parameter) {
  const FieldInfo& field = parameter.field;
  if (field.array || (!parameter.isVariantSet && !file.structural.contains(field.name))) return {};
  if (field.type == FieldType::Bool) return {false, true};
  return {field.options.choices.begin(), field.options.choices.end()};
}

bool givesOtherFiles(const Configuration& configuration, const Configuration& standard) {
  const auto swaps = [](const auto& routed) {
    return std::ranges::any_of(routed.second,
                               [](const RoutedOverride& override) { return restructures(*override.fields); });
  };
  return configuration.inner != standard.inner || std::ranges::any_of(configuration.routes->byNode, swaps);
}

FileView viewIn(Library& library, const std::shared_ptr<Configuration>& configuration) {
  FileView view(library, *configuration->file);
  if (configuration->key.empty()) return view;
  const auto known = std::make_shared<std::unordered_map<DefId, std::shared_ptr<const Template>>>();
  const auto recent = std::make_shared<std::deque<std::shared_ptr<const Template>>>();
  return view.withTemplates([&library, configuration, known, recent](DefId def) {
    const SourceFile& file = *configuration->file;
    // Cells come and go, and may be too many to keep.
    if (library.isCell(*file.document->fields(def)) || !file.loadedCellsOf(def).empty()) {
      constexpr std::size_t kMostRecent = 4;
      std::shared_ptr<const Template> made = library.templateOf(
          *configuration, instancingOf(library, siteOf(*configuration, def, Cells::OnDemand)));
      if (std::ranges::count(*recent, made) == 0) recent->push_back(made);
      if (recent->size() > kMostRecent) recent->pop_front();
      return made.get();
    }
    const auto [entry, isNew] = known->try_emplace(def);
    if (isNew)
      entry->second = library.templateOf(*configuration, instancingOf(library, siteOf(*configuration, def)));
    return entry->second.get();
  });
}

/// The choice in whose text a place lies; nulls for any other.
std::pair<const VariantSet*, const VariantChoice*> choiceAround(const Document& document, DefId def,
                                                                const FieldPath& path) {
  const FileFields& file = document.file();
  if (file.choiceOverrides.empty()) return {};
  if (def != kFileDef) {
    while (document[def].parent != kFileDef) def = document[def].parent;
    if (document[def].holder < 0) return {};
    return file.choiceOf(document[def].holder);
  }
  if (path.size() < 4 || path[0] != "variants") return {};
  const auto set = std::ranges::find(file.variants, path[1], &VariantSet::name);
  if (set == file.variants.end()) return {};
  const auto choice = std::ranges::find(set->choices, path[2], &VariantChoice::name);
  if (choice == set->choices.end()) return {};
  return {&*set, &*choice};
}

}  // namespace

FileReadings::FileReadings(Library& library, std::span<SourceFile* const> users) : library_(library) {
  for (SourceFile* user : users) triedChoices(*user);
}

const FileReadings::Configurations& FileReadings::triedChoices(SourceFile& file) {
  const auto [entry, isNew] = tried_.try_emplace(&file);
  Configurations& tried = entry->second;
  if (!isNew) return tried;
  tried.push_back(library_.standard(file).shared_from_this());
  const SharedArguments defaults = tried[0]->arguments;
  if (defaults->values.empty()) return tried;
  // This finds out which parameters shape the file.
  configurationWith(library_, file, {});

  std::vector<Value> reshaping;
  for (const PrefabParameter& parameter : defaults->signature->parameters) {
    for (const Value& value : shapingValuesOf(file, parameter)) {
      if (value == *defaults->find(parameter.field.name)) continue;
      Value args = Value::Object{{parameter.field.name, value}};
      tried.push_back(configurationWith(library_, file, args));
      if (givesOtherFiles(*tried.back(), *tried[0])) reshaping.push_back(std::move(args));
    }
  }
  // A choice of one set may address what a choice of another swaps in.
  constexpr std::size_t kMostTried = 1000;
  for (const VariantSet& set : file.document->file().variants) {
    for (const VariantChoice& choice : set.choices) {
      if (choice.begin == choice.end || isChosen(set, choice, *defaults)) continue;
      for (Value args : reshaping) {
        if (args.find(set.name) != nullptr || tried.size() >= kMostTried) continue;
        args.set(set.name, choice.name);
        tried.push_back(configurationWith(library_, file, args));
      }
    }
  }
  return tried;
}

const std::vector<FileReading>& FileReadings::of(SourceFile& file) {
  const auto [entry, isNew] = readings_.try_emplace(&file);
  if (!isNew) return entry->second;
  Configurations all = triedChoices(file);
  for (const auto& asked : file.configurations) {
    if (asked.second->measured) all.push_back(asked.second);
  }
  std::set<const Configuration*> seen;
  for (const std::shared_ptr<Configuration>& configuration : all) {
    if (seen.insert(configuration.get()).second)
      entry->second.push_back({configuration, viewIn(library_, configuration)});
  }
  return entry->second;
}

std::vector<const FileReading*> FileReadings::at(SourceFile& file, DefId def, const FieldPath& path,
                                                 std::string_view address) {
  const std::vector<FileReading>& all = of(file);
  const auto [set, choice] = choiceAround(*file.document, def, path);
  std::vector<const FileReading*> inForce;
  for (const FileReading& reading : all) {
    if (set == nullptr || isChosen(*set, *choice, *reading.configuration->arguments))
      inForce.push_back(&reading);
  }
  if (inForce.empty()) inForce.push_back(&all.front());
  if (address.empty()) return inForce;
  std::vector<FileView> views;
  views.reserve(inForce.size());
  for (const FileReading* reading : inForce) views.push_back(reading->view);
  window_.show(views, address);
  return inForce;
}

std::vector<ComputedName> FileReadings::computedNames(SourceFile& file) {
  const Document& document = *file.document;
  std::vector<ComputedName> names;
  if (document.file().version < 2) return names;
  const auto compute = [&](DefId def, const FieldPath& path, const Binding& binding) {
    std::set<std::string> texts;
    for (const FileReading* reading : at(file, def, path)) {
      const Result<Value> value =
          computedValue(library_.expressions(), binding.value, *reading->configuration->arguments);
      if (value && !value->asString().empty()) texts.insert(value->asString());
    }
    for (const std::string& text : texts) {
      if (!binding.field->file || binding.field->namesFile(text))
        names.push_back({def, path, binding.field, text});
    }
  };
  const auto look = [&](DefId def, const Fields& fields, std::optional<std::size_t> override) {
    forFieldsAndMaterials(fields, [&](const Fields& each, std::string_view material) {
      for (const Binding& binding : bindingsOf(each)) {
        if (!binding.field->file && binding.field->syntax != Syntax::Text) continue;
        const FieldPath holder = override ? overrideText(file, def, *override).at : FieldPath{};
        compute(def, joined(holder, pathOfField(*binding.field, material)), binding);
      }
    });
  };
  const auto lookAtAll = [&](DefId def, const std::vector<Override>& overrides) {
    for (std::size_t i = 0; i < overrides.size(); ++i) look(def, *overrides[i].fields, i);
  };
  lookAtAll(kFileDef, document.file().choiceOverrides);
  for (const DefId def : document.nodesWith(Traits::kRare)) {
    const Fields& node = *document.fields(def);
    look(def, node, std::nullopt);
    if (node.instance) lookAtAll(def, node.instance->overrides);
  }
  return names;
}

const Template* templateAt(Library& library, const AddressTrace::Step& step) {
  SourceFile* const file = library.find(step.document->path());
  if (file == nullptr || file->document.get() != step.document) return nullptr;
  return FileView(library, *file).templateOf(step.def);
}

Target traceThroughChoices(const FileView& view, std::string_view address, AddressTrace& trace) {
  const Target target = view.trace(address, trace);
  for (std::size_t followed = 0; !target && trace.steps.size() > followed;) {
    followed = trace.steps.size();
    const AddressTrace::Step last = trace.steps.back();
    const std::size_t rest = last.segment.data() + last.segment.size() - address.data() + 1;
    if (rest >= address.size() || choiceAround(*last.document, last.def, {}).first == nullptr) break;
    if (const Template* source = templateAt(view.library(), last))
      tracePart(*source, address.substr(rest), trace);
  }
  return target;
}

}  // namespace diorama
