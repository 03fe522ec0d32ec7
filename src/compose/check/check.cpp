#include "compose/check/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compose/address/ambiguity.hpp"
#include "compose/check/path_check.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/override_rule.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/format/field_path.hpp"

namespace diorama {
namespace {

constexpr std::size_t kSuggestionsForAFile = 50;

/// Adds the way out to a cause that suggests none.
std::string advised(const std::string& cause, std::string_view advice) {
  return cause.ends_with('?') ? cause : fmt::format("{}; {}", cause, advice);
}

class FileChecker {
 public:
  FileChecker(Library& library, SourceFile& file, const ComponentRegistry& registry,
              const std::set<std::string>& scripted, Diagnostics& out)
      : library_(library),
        file_(file),
        document_(*file.document),
        registry_(registry),
        scripted_(scripted),
        out_(out) {}

  void run() {
    Value settings = document_.value(kFileDef);
    visitLinks(
        settings, fileFieldTable(), document_.file().version, [&](const Link& link, const Value& written) {
          // The runtime reports scripts.
          if (link.field == nullptr || link.field->syntax != Syntax::Path) return;
          path_ = link.at;
          checkNamedFile(
              {link.field, pathBeside(document_.path(), written.asString()), document_.file().version});
        });
    path_.clear();
    for (const DefId def : document_.nodesWith(Traits::kAny)) {
      def_ = def;
      const Fields& node = *document_[def_].fields;
      checkValues(node);
      if (node.instance) checkInstance(node);
    }
  }

 private:
  /// Extends the path of the field being checked, while it lives.
  class Step {
   public:
    Step(FieldPath& path, std::string key) : path_(path) { path.push_back(std::move(key)); }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { path_.pop_back(); }

   private:
    FieldPath& path_;
  };

  void report(Severity severity, std::string code, std::string message) {
    out_.push_back({severity, std::move(code), document_.locate(def_, path_), std::move(message)});
  }
  void warn(std::string code, std::string message) {
    report(Severity::Warning, std::move(code), std::move(message));
  }

  /// Passes on problems with a file that this field names. Those with no line of their own get this one.
  void relay(const Diagnostics& diagnostics) {
    for (const Diagnostic& d : diagnostics) {
      const bool named =
          d.where.file.empty() || d.message.find(fileNameOf(d.where.file)) != std::string::npos;
      if (d.where.line > 0) {
        out_.push_back(d);
      } else {
        report(d.severity, d.code, named ? d.message : d.where.file + ": " + d.message);
      }
    }
  }
  template <class T>
  void relay(const Result<T>& result) {
    if (!result) relay(result.error().diagnostics);
  }

  const Template* templateOf(DefId def) { return library_.templateOf(file_, *document_[def].fields).get(); }

  void checkInstance(const Fields& node) {
    const SourceFile::Use& use = library_.use(file_, node);
    const Template* source = templateOf(def_);
    if (source == nullptr || (source->model && seenModels_.insert(source).second)) {
      const Step step(path_, std::string(sourceName(node.source)));
      if (!use.cycle.empty()) {
        report(Severity::Error, "prefab-cycle",
               fmt::format("a prefab cannot contain itself: {}; remove one of these uses", use.cycle));
      }
      if (use.file->failure) relay(use.file->failure->diagnostics);
      if (use.file->excess) relay(use.file->excess->diagnostics);
      if (source != nullptr) relay(source->model->diagnostics);
    }
    for (const Override& override : node.instance->overrides) {
      // Instances in a row often override the same part, and a clear address is clear for them all.
      PartIndex index = lastClear_.part;
      std::optional<Ambiguity> doubt;
      if (source == nullptr || source != lastClear_.source || override.address != lastClear_.address) {
        trace_.clear();
        index = source != nullptr ? tracePart(*source, override.address, trace_) : kNoPart;
        doubt = doubtAbout(override.address, index != kNoPart);
        if (!doubt) lastClear_ = {source, override.address, index};
      }
      const Fields& fields = *override.fields;
      if (index != kNoPart && !doubt && !fields.rare && fields.source == Source::None &&
          fields.material.set == 0)
        continue;
      const Step overrides(path_, "overrides");
      const Step entry(path_, override.address);
      if (doubt) warn(doubt->code, doubt->message);
      if (index != kNoPart) {
        if (isRemoved(def_, *source, index)) continue;
        checkEffect(fields, *source, index);
        checkValues(fields);
      } else if (source != nullptr && !doubt) {
        std::string& why = unresolved_[{source, override.address}];
        if (why.empty()) resolvePart(*source, override.address, &why, maySuggest());
        warn("unresolved-override", advised(why, "correct the address, or delete this override"));
      }
    }
  }

  /// Each search for a similar name goes through the file's keys, so only the first mistakes get one.
  bool maySuggest() { return suggestions_++ < kSuggestionsForAFile; }

  /// For the address that was traced last. Of one that names nothing, only a former address says more than
  /// that.
  std::optional<Ambiguity> doubtAbout(std::string_view address, bool found) const {
    return found || trace_.formerAddress ? ambiguityOf(address, trace_) : std::nullopt;
  }

  /// Whether this file leaves the part out, by its own override or an inner file's.
  bool isRemoved(DefId def, const Template& source, PartIndex index) {
    const Fields& node = *document_[def].fields;
    const auto [entry, isNew] = removedParts_.try_emplace(def);
    const auto removes = [](const Override& o) { return (o.fields->set & Fields::kRemoved) != 0; };
    if (isNew && std::ranges::any_of(node.instance->overrides, removes)) {
      Instance composed(library_.templateOf(file_, node));
      composed.applyOverrides(library_, file_, node);
      for (const Instance::OwnPart& own : composed.own())
        entry->second.emplace(own.index, (own.part.state.flags & Flags::kRemoved) != 0);
    }
    if (const auto own = entry->second.find(index); own != entry->second.end()) return own->second;
    return index < source.size() && (source.parts[index].state.flags & Flags::kRemoved) != 0;
  }

  void checkEffect(const Fields& patch, const Template& source, PartIndex index) {
    const Fields& part = *source.parts[index].state.fields;
    const ModelNode* modelNode = source.info[index].modelNode;
    if (patch.source != Source::None &&
        !overrideCanSet(part, modelNode != nullptr, sourceName(patch.source))) {
      const Step step(path_, std::string(sourceName(patch.source)));
      warn("no-effect", fmt::format("the part has no `{}` whose values this could change, and an override "
                                    "cannot give it another source; remove the part and add a node instead",
                                    sourceName(patch.source)));
    }
    if ((patch.set & Fields::kMaterial) != 0 && modelNode == nullptr && !takesMaterial(part.source)) {
      const Step step(path_, "material");
      warn("no-effect", "only a mesh, a model or a model's part takes a material; override one of those");
    }
  }

  void checkValues(const Fields& fields) {
    if (!fields.rare) return;
    const RareFields& rare = *fields.rare;
    for (const FileField& file : rare.files) {
      const FieldPath outer = std::exchange(path_, joined(path_, splitField(file.field->name.whole)));
      checkNamedFile(file);
      path_ = outer;
    }
    walkFormsOf(fields, &path_, [&](const Value& form) { checkForm(form); });
    const Step components(path_, "components");
    for (const auto& [type, values] : rare.components.members()) {
      const Step step(path_, type);
      if (!values.isNull()) checkComponent(type, values);
    }
  }

  void checkNamedFile(const FileField& file) {
    if (file.field->file == FileRole::Image) return relay(library_.assets().image(file.path));
    if (file.field->file != FileRole::Material) return relay(checkAssetFile(library_, file.path));
    const Result<Fields>& material = library_.materialFile(file);
    if (!material) return relay(material);
    if (const FieldSpec* const newer = library_.newerMaterialKey(file)) {
      warn(
          "unknown-field",
          fmt::format("this material file gives {0}, which needs format version {1}; to use it, upgrade this "
                      "scene by writing \"diorama\": {1}",
                      quote(newer->name.key), newer->version));
    }
    for (const FileField& inner : filesOf(*material)) checkNamedFile(inner);
  }

  void checkReference(const std::string& address) {
    const TemplateOf templates = [&](DefId def) { return templateOf(def); };
    trace_.clear();
    const Target target = traceInFile(document_, templates, address, trace_);
    const std::optional<Ambiguity> doubt = doubtAbout(address, static_cast<bool>(target));
    if (doubt) warn(doubt->code, doubt->message);
    std::string why;
    if (!target && !doubt) {
      resolveInFile(document_, templates, address, &why, maySuggest());
    } else if (target.part != kInstanceItself &&
               isRemoved(target.def, *templateOf(target.def), target.part)) {
      why = fmt::format("{} is removed by an override", quote(address));
    } else {
      return;
    }
    warn("unresolved-ref", advised(why, "refer to another node, or write null"));
  }

  void checkForm(const Value& form) {
    if (const Value* address = form.find("$ref")) {
      checkReference(address->asString());
    } else if (const Value* asset = form.find("$asset")) {
      relay(checkAssetFile(library_, pathBeside(document_.path(), asset->asString())));
    } else if (const Value* source = form.find("$expr")) {
      const Result<Value>& value = library_.evaluate(source->asString());
      if (!value) {
        report(Severity::Error, "script",
               fmt::format("the `$expr` on {} failed: {}", quote(document_[def_].key),
                           value.error().first().message));
      }
      if (!library_.hasEvaluator()) warn("unsupported", "this program runs no Lua, so the `$expr` is null");
    }
  }

  void checkComponent(const std::string& name, const Value& values) {
    std::vector<std::string_view> names;
    const ComponentType* type = registry_.find(name);
    if (type == nullptr) {
      if (scripted_.contains(name)) return;
      for (const auto& known : registry_.types()) names.push_back(known->name);
      const std::string hint = didYouMean(name, names);
      warn("unknown-component",
           fmt::format("no component type {} is registered, so it is kept as data{}", quote(name),
                       hint.empty() ? "; name its script in `scripts`, or load its plugin" : hint));
      return;
    }
    for (const auto& [key, written] : values.members()) {
      const Step step(path_, key);
      const FieldInfo* field = type->field(key);
      if (field == nullptr) {
        names.clear();
        for (const FieldInfo& known : type->fields) names.push_back(known.name);
        warn("unknown-field", fmt::format("{} has no field {}{}", name, quote(key), didYouMean(key, names)));
        continue;
      }
      for (const FieldProblem& problem : problemsOf(*field, computed(written))) {
        // The inner fields of what a `$expr` gives have no place of their own.
        FieldPath inner = problem.path;
        while (valueAt(written, inner) == nullptr) inner.pop_back();
        out_.push_back({problem.code == "bad-value" ? Severity::Error : Severity::Warning, problem.code,
                        document_.locate(def_, joined(path_, inner)), name + "." + problem.message});
      }
    }
  }

  /// The value with each `$expr` that can be computed replaced by its result.
  Value computed(const Value& value) {
    return replaceForms(value, [&](const Value& form) {
      const Value* source = form.find("$expr");
      if (source == nullptr || !library_.hasEvaluator()) return form;
      return library_.evaluate(source->asString()).value_or(form);
    });
  }

  Library& library_;
  SourceFile& file_;
  const Document& document_;
  const ComponentRegistry& registry_;
  const std::set<std::string>& scripted_;
  Diagnostics& out_;
  DefId def_ = kFileDef;
  FieldPath path_;
  AddressTrace trace_;
  struct {
    const Template* source = nullptr;
    std::string_view address;
    PartIndex part = kNoPart;
  } lastClear_;
  std::unordered_set<const Template*> seenModels_;
  std::map<std::pair<const Template*, std::string>, std::string> unresolved_;
  std::size_t suggestions_ = 0;
  /// By instance: whether each part that its overrides reach is removed. Empty if no override says `removed`.
  std::unordered_map<DefId, std::map<PartIndex, bool>> removedParts_;
};

}  // namespace

void checkFile(Library& library, SourceFile& file, const ComponentRegistry& registry,
               const std::set<std::string>& scripted, Diagnostics& out) {
  if (!file.document) return;
  Diagnostics found = file.document->warnings();
  FileChecker(library, file, registry, scripted, found).run();
  checkMovedPaths(library, file, found);
  const auto order = [&](const Diagnostic& d) {
    return d.where.file == file.document->path() ? std::tuple(0, d.where.line, d.where.column)
                                                 : std::tuple(1, 0, 0);
  };
  std::ranges::stable_sort(found, {}, order);
  out.insert(out.end(), found.begin(), found.end());
}

}  // namespace diorama
