/// `expose`: turns a value into a parameter.
#include <fmt/core.h>

#include <algorithm>

#include "compose/parameters/binding.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/format/declarations.hpp"
#include "edit/edits/format_versions.hpp"
#include "project/refactor/parameter_uses.hpp"
#include "project/refactor/value_in_force.hpp"

namespace diorama {
namespace {

/// A field that an override replaces whole.
struct ExposedField {
  FieldPath path;
  Value value;
  /// Its type and range, if they are known.
  std::optional<FieldInfo> info;
  /// Null in data.
  const FieldSpec* builtIn = nullptr;
};

FieldInfo typeOfBuiltIn(const FieldSpec& field, const Value& value) {
  FieldInfo info;
  info.type = [&] {
    switch (field.syntax) {
      case Syntax::Switch:
      case Syntax::Bool:
        return FieldType::Bool;
      case Syntax::Number:
        return FieldType::Number;
      case Syntax::Pair:
        return value.isNumber() ? FieldType::Number : FieldType::Vec2;
      case Syntax::WholeNumber:
        return FieldType::Integer;
      case Syntax::Color:
        return FieldType::Color;
      case Syntax::Quaternion:
        return FieldType::Quat;
      case Syntax::Vector:
      case Syntax::EulerAngles:
      case Syntax::Scale:
      case Syntax::Size:
        return value.isNumber() ? FieldType::Number : value.size() == 2 ? FieldType::Vec2 : FieldType::Vec3;
      default:
        return field.file && !value.isString() ? FieldType::Asset : FieldType::String;
    }
  }();
  info.array = field.syntax == Syntax::TextList;
  info.options.choices.assign(field.choices.begin(), field.choices.end());
  const auto bound = [](float limit) { return Value::parse(Value(limit).text()).value_or(0).asNumber(); };
  // A declaration cannot say "above 0", but the field still refuses 0 itself.
  const float least = field.range.least == NumberRange::kSmallest ? 0 : field.range.least;
  if (least > -NumberRange::kLargest) info.options.min = bound(least);
  if (field.range.most < NumberRange::kLargest) info.options.max = bound(field.range.most);
  return info;
}

/// The type of what lies at `inner` in a value of this type; nothing if it is not known.
std::optional<FieldInfo> typeInside(FieldInfo info, std::span<const std::string> inner) {
  for (const std::string& segment : inner) {
    if (std::exchange(info.array, false)) continue;
    if (info.type == FieldType::Any) return std::nullopt;
    if (info.type != FieldType::Struct) {
      info.type = FieldType::Number;
    } else if (const FieldInfo* const member = findField(info.fields, segment)) {
      info = FieldInfo(*member);
    } else {
      return std::nullopt;
    }
  }
  return info;
}

FieldInfo typeOfPlainValue(const Value& value) {
  if (value.find("$ref") != nullptr) return {.type = FieldType::Ref};
  if (value.find("$asset") != nullptr) return {.type = FieldType::Asset};
  return value.isObject() ? FieldInfo{} : declaredField("", value, "").value_or(FieldInfo{});
}

/// The plain default, if that says it all.
Value declarationFor(const FieldInfo& info, const Value& value) {
  const bool isRanged = info.type == FieldType::Number || info.type == FieldType::Integer;
  const FieldOptions& options = info.options;
  Value declaration = Value::Object{};
  if (info.array || value.isObject() || holdsComputed(value) || typeOfPlainValue(value).type != info.type)
    declaration.set("type", declaredTypeName(info.type));
  if (info.array) declaration.set("array", true);
  declaration.set("default", value);
  if (isRanged && options.min) declaration.set("min", *options.min);
  if (isRanged && options.max) declaration.set("max", *options.max);
  if (!options.choices.empty())
    declaration.set("choices", Value::Array(options.choices.begin(), options.choices.end()));
  return declaration.size() > 1 ? declaration : value;
}

bool isSameDefault(const Value& a, const Value& b, FieldType type) {
  const auto colorOf = [](const Value& color) {
    return color.isString() ? parseHexColor(color.asString()) : color.asVec3();
  };
  return a == b || a.text() == b.text() ||
         (type == FieldType::Color && colorOf(a) && colorOf(a) == colorOf(b));
}

Value withInner(Value whole, std::span<const std::string> inner, Value part) {
  if (inner.empty()) return part;
  Value& next = whole.isArray() ? whole.editItems()[parseIndex(inner[0]).value_or(0)] : *whole.find(inner[0]);
  next = withInner(next, inner.subspan(1), std::move(part));
  return whole;
}

class Exposing {
 public:
  Exposing(ProjectDraft& draft, const Editing& editing, const ComponentRegistry& types, std::string address,
           const std::string& field)
      : draft_(draft),
        editing_(editing),
        file_(editing.view.file()),
        types_(types),
        address_(std::move(address)),
        path_(splitField(field)) {}

  Result<> run(const std::string& name) {
    const Result<Target> target = address_ == kRootKey ? Target{rootNodeOf(*file_.document)}
                                                       : editing_.require(address_, path_[0] == "removed");
    if (!target) return fail(target.error());
    where_ = editing_.view.locate(*target);
    const Result<ExposedField> field = fieldInAllReadings(*target);
    if (!field) return fail(field.error());
    const std::span<const std::string> inner = std::span(path_).subspan(field->path.size());
    const Value* const value = valueAt(field->value, inner);
    if (value == nullptr)
      return refuse(fmt::format("{} is {}, which has no {}", dotted(field->path),
                                field->value.text().substr(0, 60), quote(dotted(inner))));
    const Value form = Value::Object{{"$param", name}};
    if (*value == form) return {};
    const std::optional<FieldInfo> known = field->info ? typeInside(*field->info, inner) : std::nullopt;
    const Value written = withInner(field->value, inner, form);
    return declare(name, known && known->type != FieldType::Any ? *known : typeOfPlainValue(*value), *value)
        .and_then([&] { return setField(editing_, Edit::set(address_, dotted(field->path), written)); })
        .map([](const Targets& /*changed*/) {});
  }

 private:
  Failure refuse(const std::string& cause) const {
    return fail("bad-edit",
                fmt::format("{} of {} cannot become a parameter: {}", dotted(path_), quote(address_), cause),
                where_);
  }

  /// One default must serve wherever the new text will be in force.
  Result<ExposedField> fieldInAllReadings(Target target) {
    FileReadings readings(draft_.library());
    const FileReading& standard = readings.of(file_).front();
    const ComposedTarget composed(standard, target);
    Result<ExposedField> field = fieldOf(composed, true);
    if (!field) return field;
    const auto choiceSetting = [&](const ComposedTarget& each) {
      const std::optional<Layer> layer = each.layerSetting(field->path);
      return layer && layer->file == &file_ && layer->def == kFileDef ? layer : std::nullopt;
    };
    // A value that a choice gives is exposed in that choice.
    if (choiceSetting(composed)) return field;
    for (const FileReading* reading : readings.at(file_, target.def, {})) {
      const Target there = isPart(target) ? reading->view.resolve(address_) : target;
      if (reading == &standard || !there) continue;
      const ComposedTarget other(*reading, there);
      const Result<ExposedField> elsewhere = choiceSetting(other) ? field : fieldOf(other, false);
      if (elsewhere && elsewhere->value != field->value) {
        return refuse(
            fmt::format("it is {} here, but {} under other choices or arguments; set it in this file first",
                        field->value.text(), elsewhere->value.text()));
      }
    }
    return field;
  }

  Result<ExposedField> fieldOf(const ComposedTarget& composed, bool tells) {
    const bool isData = path_[0] == "components" || path_[0] == "args" ||
                        (path_.size() > 1 && path_[0] == "make" && path_[1] == "args");
    Result<ExposedField> field = isData ? dataField(composed) : builtInField(composed);
    if (!field) return field;
    if (Result<> taken = takeWrittenText(composed, *field, tells); !taken) return fail(taken.error());
    if (field->builtIn == nullptr) return field;
    // One number stands for all the items of a scale or a size.
    if (path_.size() > field->path.size() && field->value.isNumber())
      field->value = composed.builtIn(*field->builtIn).value_or(field->value);
    const bool isComputedWhole = field->value.isObject() && holdsComputed(field->value);
    field->info = typeOfBuiltIn(*field->builtIn, isComputedWhole ? composedWhole(*field) : field->value);
    return field;
  }

  Value composedWhole(const ExposedField& field) const {
    Library& library = draft_.library();
    return computedValue(library.expressions(), field.value, *library.standard(file_).arguments)
        .value_or(Value());
  }

  /// A key of an entry of `materials`. Its default is what a file gives, since the model's own is not at
  /// hand.
  Result<ExposedField> namedMaterialField(const ComposedTarget& composed) const {
    const FieldSpec* const row = path_.size() > 2 ? materialFieldTable().find(path_[2]) : nullptr;
    if (row == nullptr) return refuse("name a material and one of its keys, such as materials.Paint.color");
    const std::span<const NamedMaterial> all = materialsOf(composed.fields());
    const auto named = std::ranges::find(all, path_[1], &NamedMaterial::name);
    Value value;
    if (named != all.end())
      value = row->file ? fieldValue(*row, *named->fields)
                        : composed.materialKey(*named->fields, *row).value_or(Value());
    if (value.isNull()) return refuse("no file gives it a value to be the default; set it first");
    if (row->file) value = Value::Object{{"$asset", pathFrom(file_.document->path(), value.asString())}};
    return ExposedField{pathOfField(*row, path_[1]), std::move(value), {}, row};
  }

  Result<ExposedField> builtInField(const ComposedTarget& composed) const {
    if (path_[0] == "materials") return namedMaterialField(composed);
    const FieldSpec* const top = nodeFieldTable().find(path_[0]);
    const bool hasMembers = top != nullptr && top->syntax == Syntax::Object;
    if (hasMembers && path_.size() == 1)
      return refuse(fmt::format("name one of its fields, such as {}", top->members.begin()->name.whole));
    const FieldSpec* const row = hasMembers ? top->members.find(path_[1]) : top;
    if (row == nullptr) return refuse(R"(there is no such field; write one such as "material.color")");
    if (!row->isBindable() || row->syntax == Syntax::Text)
      return refuse("it holds keys or addresses, which are no values");
    const Fields& fields = composed.fields();
    const Source source =
        row->syntax == Syntax::Instance && fields.instance ? fields.instance->kind : fields.source;
    if ((top->source != Source::None && top->source != source) ||
        (path_[0] == "material" && !takesMaterial(source)))
      return refuse(fmt::format("it has no {}", path_[0]));
    std::optional<Value> value = composed.builtIn(*row);
    if (!value) return refuse("no file gives it a value to be the default; set it first");
    return ExposedField{splitField(row->name.whole), std::move(*value), {}, row};
  }

  Result<ExposedField> dataField(const ComposedTarget& composed) const {
    const RareFields rare = composed.fields().rare ? *composed.fields().rare : RareFields{};
    const std::size_t depth = path_[0] == "args" ? 2 : 3;
    if (path_.size() < depth) return refuse("name one value inside it");
    ExposedField field{{path_.begin(), path_.begin() + static_cast<std::ptrdiff_t>(depth)}, {}, {}};
    if (path_[0] == "args") {
      const Arguments* const arguments = composed.arguments();
      const auto index = arguments != nullptr ? arguments->signature->indexOf(path_[1]) : std::nullopt;
      if (!index)
        return refuse(fmt::format("it is no instance of a file that has the parameter {}", quote(path_[1])));
      field.info = arguments->signature->parameters[*index].field;
      for (const std::string& name : joined({field.info->name}, field.info->options.was)) {
        if (!composed.layerSetting(field.path) && composed.layerSetting({"args", name})) field.path[1] = name;
      }
      // The values are scoped from the instance itself.
      field.value = composed.spelt(arguments->values[*index]);
      return descended(std::move(field));
    }
    const Value& holder = (path_[0] == "make" ? rare.make : rare.components)[path_[1]];
    if (holder.isNull()) return refuse(fmt::format("it has no {}", dotted(std::span(path_).first(2))));
    for (const FieldPath& other : otherPathsTo(types_, field.path)) {
      if (holder.find(field.path[2]) == nullptr && holder.find(other[2]) != nullptr) field.path = other;
    }
    const Value* const written = holder.find(field.path[2]);
    if (const FieldInfo* const info = componentFieldAt(types_, field.path)) field.info = *info;
    if (written == nullptr && !field.info)
      return refuse("no file gives it a value, and no type a default; check the name, or set it first");
    field.value = written != nullptr ? composed.spelt(*written) : defaultAt(types_, field.path);
    if (field.info && field.info->type == FieldType::Struct && !holdsComputed(field.value))
      field.value = completed(*field.info, field.value, defaultAt(types_, field.path));
    return descended(std::move(field));
  }

  /// Objects merge key by key, so only the innermost that the path leads to need be written.
  ExposedField descended(ExposedField field) const {
    // An argument's object replaces the parameter's default.
    while (path_[0] != "args" && field.path.size() < path_.size() && isMergeable(field.value) &&
           field.value.find(path_[field.path.size()]) != nullptr) {
      const std::string& key = field.path.emplace_back(path_[field.path.size()]);
      field.value = Value(field.value[key]);
      if (field.info) field.info = typeInside(*field.info, {&key, 1});
    }
    return field;
  }

  /// Keeps the spelling of a value, and what computes it from this file's parameters.
  Result<> takeWrittenText(const ComposedTarget& composed, ExposedField& field, bool tells) {
    const std::optional<Layer> layer = composed.layerSetting(field.path);
    if (!layer) return path_[0] == "args" ? checkComputedDefault(composed, tells) : Result<>{};
    const Value fields = valueOfLayer(*layer);
    const Value* const written = valueAt(fields, field.path);
    const Value& setting = written != nullptr
                               ? *written
                               : fields[fields.find(path_[0]) != nullptr ? path_[0] : rivalOf(path_[0])];
    const bool isPath = field.builtIn != nullptr && field.builtIn->file;
    const bool computes = layer->file->document->file().version > 1 && holdsComputed(setting);
    if (!computes) {
      if (written != nullptr && field.builtIn != nullptr && !isPath) field.value = *written;
      return {};
    }
    const std::string writer(fileNameOf(layer->file->path));
    if (composed.sharesParameters(*layer)) {
      if (written == nullptr || isMergeable(*written) || (isPath && layer->file != &file_))
        return refuse(fmt::format("{} computes it from parameters already; change that by hand", writer));
      field.value = *written;
    } else if (composed.followsComputedArgument(*layer, setting)) {
      return refuse(fmt::format(
          "{} computes it from an argument that is computed itself; expose that argument", writer));
    } else if (tells && !holdsComputed(field.value)) {
      draft_.warn(
          "play-changed",
          fmt::format("{} computed this from its own parameters, and from now on their arguments do not "
                      "change it; to keep that, expose the instance's args.NAME instead",
                      writer),
          where_);
    }
    return {};
  }

  /// For an argument that no file gives. The parameter that replaces its default is not computed.
  Result<> checkComputedDefault(const ComposedTarget& composed, bool tells) {
    const Signature& signature = *composed.arguments()->signature;
    const auto computed = signature.computedDefaults.find(*signature.indexOf(path_[1]));
    if (computed == signature.computedDefaults.end()) return {};
    if (composed.defaultFollowsComputedArgument(computed->second)) {
      return refuse(
          fmt::format("its default, {}, follows an argument that is computed itself; expose that argument, "
                      "or set this one first",
                      computed->second.text()));
    }
    if (tells && !parametersNamedBy(computed->second, signature).empty()) {
      draft_.warn(
          "play-changed",
          fmt::format("the default of {} was {}, and from now on the other arguments do not change it; to "
                      "keep that, expose those instead",
                      quote(path_[1]), computed->second.text()),
          where_);
    }
    return {};
  }

  Result<> declare(const std::string& name, const FieldInfo& info, const Value& value) {
    const FileReading reading = FileReadings(draft_.library()).of(file_).front();
    const Arguments& own = *reading.configuration->arguments;
    const std::optional<std::size_t> index = own.signature->indexOf(name);
    if (index && own.signature->parameters[*index].field.name == name) {
      const Value present = ComposedTarget(reading, {rootNodeOf(*file_.document)}).spelt(own.values[*index]);
      if (isSameDefault(present, value, info.type)) return {};
      return fail("duplicate-key",
                  fmt::format("the parameter {} is {}, but this value is {}; choose another name",
                              quote(name), present.text(), value.text()),
                  file_.document->locate(kFileDef, {"params", name}));
    }
    return checkParameterName(name)
        .and_then([&] { return ParameterUses(draft_, draft_.usersOf(file_)).checkFree({&file_, name, {}}); })
        .and_then(
            [&] { return setField(editing_, Edit::set("/", "params." + name, declarationFor(info, value))); })
        .map([&](const Targets& /*changed*/) { draft_.commitSplices(); });
  }

  ProjectDraft& draft_;
  const Editing& editing_;
  SourceFile& file_;
  const ComponentRegistry& types_;
  std::string address_;
  FieldPath path_;
  Location where_;
};

}  // namespace

Result<Refactored> exposeField(Scene scene, const std::string& address, const std::string& field,
                               const std::string& name, const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene, address);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  return draft.editing(scene.path())
      .and_then([&](const Editing& editing) {
        return checkVersionAllows(editing.view.document(), Value::Object{{"params", Value::Object{}}},
                                  fileFieldTable())
            .and_then([&] {
              return Exposing(draft, editing, scene.world().components(), address, field).run(name);
            });
      })
      .and_then(
          [&] { return draft.finish(fmt::format("Expose {} of {} as {}", field, address, name), options); });
}

}  // namespace diorama
