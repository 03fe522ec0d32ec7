// Questions that the table of fields answers.
#include <algorithm>
#include <diorama/format.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/paths.hpp"
#include "document/document.hpp"
#include "document/format/field_storage.hpp"
#include "document/format/field_table.hpp"

namespace diorama {
namespace {

/// `stored` is the member of a row that is no object.
Value valueOfMember(const FieldSpec& field, const void* stored) {
  switch (field.storage.type) {
    case FieldStorage::Type::Bool:
      return *static_cast<const bool*>(stored);
    case FieldStorage::Type::Byte:
      return field.choices[*static_cast<const std::uint8_t*>(stored)];
    case FieldStorage::Type::Short:
      return *static_cast<const std::uint16_t*>(stored);
    case FieldStorage::Type::Float: {
      const float number = *static_cast<const float*>(stored);
      const bool meansNone = number == kInfinity || (number == 0 && field.range.least > 0);
      return meansNone ? Value() : Value(number);
    }
    case FieldStorage::Type::Vec2:
      return Value::Array{static_cast<const Vec2*>(stored)->x, static_cast<const Vec2*>(stored)->y};
    case FieldStorage::Type::Vec3:
      return *static_cast<const Vec3*>(stored);
    case FieldStorage::Type::DVec3:
      return Value::position(*static_cast<const DVec3*>(stored));
    case FieldStorage::Type::Position:
      return Value::position(static_cast<const ExactTransform*>(stored)->exactPosition());
    case FieldStorage::Type::Quat: {
      const Quat rotation = *static_cast<const Quat*>(stored);
      return field.syntax == Syntax::EulerAngles ? Value(toEuler(rotation) + Vec3(0)) : Value(rotation);
    }
    case FieldStorage::Type::String: {
      const auto& text = *static_cast<const std::string*>(stored);
      return text.empty() ? Value() : Value(text);
    }
    case FieldStorage::Type::Strings: {
      const auto& texts = *static_cast<const std::vector<std::string>*>(stored);
      return Value::Array(texts.begin(), texts.end());
    }
    case FieldStorage::Type::Value:
      return *static_cast<const Value*>(stored);
    default:
      return {};
  }
}

FieldType publicTypeOf(Syntax syntax) {
  switch (syntax) {
    case Syntax::Switch:
    case Syntax::Bool:
      return FieldType::Bool;
    case Syntax::Number:
    case Syntax::Strength:
      return FieldType::Number;
    case Syntax::Pair:
      return FieldType::Vec2;
    case Syntax::WholeNumber:
    case Syntax::Version:
      return FieldType::Integer;
    case Syntax::Color:
      return FieldType::Color;
    case Syntax::Vector:
    case Syntax::Scale:
    case Syntax::Size:
    case Syntax::EulerAngles:
      return FieldType::Vec3;
    case Syntax::Choice:
    case Syntax::Text:
    case Syntax::TextList:
    case Syntax::Path:
    case Syntax::Factory:
    case Syntax::Instance:
      return FieldType::String;
    default:
      return FieldType::Any;
  }
}

bool isOrHolds(const FieldSpec& row, const FieldSpec& field) {
  const std::string_view name = field.name.whole;
  const std::size_t dot = row.name.whole.size();
  return &row == &field || (dot < name.size() && name[dot] == '.' && name.starts_with(row.name.whole));
}

std::vector<BuiltInField> publicFieldsOf(FieldList rows) {
  const FieldSpec* const kind = rows.find("kind");
  std::vector<BuiltInField> fields;
  for (const FieldSpec& row : rows) {
    BuiltInField& field = fields.emplace_back();
    field.name = row.name.whole;
    field.type = publicTypeOf(row.syntax);
    field.array = row.syntax == Syntax::TextList;
    field.defaultValue = defaultValue(row);
    field.minIsExclusive = row.range.least == NumberRange::kSmallest;
    if (row.range.least > kAnyNumber.least)
      field.options.min = field.minIsExclusive ? 0 : Value(row.range.least).asNumber();
    if (row.range.most < kAnyNumber.most) field.options.max = Value(row.range.most).asNumber();
    field.options.choices.assign(row.choices.begin(), row.choices.end());
    for (std::size_t i = 0; kind != nullptr && row.kinds != ~0U && i < kind->choices.size(); ++i) {
      if ((row.kinds >> i & 1U) != 0) field.kinds.emplace_back(kind->choices[i]);
    }
    field.overridable = row.merging == Merging::Overridable;
    field.filePatterns = row.patterns;
    field.version = row.version;
    field.doc = row.doc;
    field.members = publicFieldsOf(row.members);
  }
  return fields;
}

}  // namespace

const FieldSpec* FieldList::find(std::string_view key, int version) const {
  for (const FieldSpec& row : *this) {
    if (row.name.key.size() == key.size() && row.name.key[0] == key[0] && row.name.key == key)
      return row.version <= version ? &row : nullptr;
  }
  return nullptr;
}

std::optional<std::size_t> GivenFields::find(std::string_view key) const {
  const auto index = static_cast<std::size_t>(rows.find(key) - rows.begin());
  return (mask >> index & 1U) != 0 ? std::optional<std::size_t>(offsets[index]) : std::nullopt;
}

bool FieldSpec::namesFile(std::string_view text) const {
  if (!file || text.empty()) return false;
  if (syntax == Syntax::Factory) return hasExtension(text, ".lua");
  return file != FileRole::Schema || text.find("://") == std::string_view::npos;
}

RareFields& FieldWriter::copyRare() {
  auto copy = node->rare ? std::make_shared<RareFields>(*node->rare) : std::make_shared<RareFields>();
  rare_ = copy.get();
  node->rare = std::move(copy);
  return *rare_;
}

const FieldSpec* findField(std::string_view name, FieldList table) {
  const std::size_t dot = name.find('.');
  const FieldSpec* const field = table.find(name.substr(0, dot));
  return field == nullptr || dot == std::string_view::npos ? field
                                                           : findField(name.substr(dot + 1), field->members);
}

const FieldSpec& topFieldOf(const FieldSpec& field) {
  const FieldList table = nodeFieldTable();
  return *std::ranges::find_if(table, [&](const FieldSpec& row) { return isOrHolds(row, field); });
}

bool givesField(const Fields& fields, const FieldSpec& field) {
  const FieldSpec& top = topFieldOf(field);
  if (&top != &field) return (givenMembers(top, fields) & field.bit) != 0;
  return field.source != Source::None ? field.source == fields.source : (fields.set & field.bit) != 0;
}

const FieldSpec* fieldOfSource(Source source) {
  const FieldList table = nodeFieldTable();
  return source == Source::None ? nullptr
                                : std::ranges::find(table.begin(), table.end(), source, &FieldSpec::source);
}

std::string_view sourceName(Source source) {
  return source == Source::None ? std::string_view("") : fieldOfSource(source)->name.key;
}

std::string_view rivalOf(std::string_view field) {
  const FieldSpec* const row = nodeFieldTable().find(field);
  return row != nullptr ? row->rival : "";
}

bool isSourceField(std::string_view field) {
  const FieldSpec* const row = nodeFieldTable().find(field);
  return row != nullptr && row->source != Source::None;
}

std::span<const std::string_view> sourceFieldNames() {
  static const std::vector<std::string_view> kNames = [] {
    std::vector<std::string_view> names;
    for (const FieldSpec& row : nodeFieldTable()) {
      if (row.source != Source::None) names.push_back(row.name.key);
    }
    return names;
  }();
  return kNames;
}

bool isBuiltInComponent(std::string_view type) {
  const FieldList table = nodeFieldTable();
  return type == "ChildOf" || type == "Node" ||
         (!type.empty() && std::ranges::count(table.begin(), table.end(), type, &FieldSpec::keyed) > 0);
}

const FileField* materialFileOf(const Fields& fields) {
  for (const FileField& file : filesOf(fields)) {
    if (file.field->file == FileRole::Material) return &file;
  }
  return nullptr;
}

Value fieldValue(const FieldSpec& field, const Fields& fields) {
  if (field.syntax == Syntax::Switch) return (fields.on & field.bit) != 0;
  if (field.syntax == Syntax::Size && fields.mesh.kind == MeshKind::Plane)
    return Value::Array{fields.mesh.size.x, fields.mesh.size.z};
  if (field.name.whole == "mesh.height") return fields.mesh.heightInForce();
  if (field.name.whole == "stream" && !givesStream(fields)) return {};
  if (field.name.whole == "stream.bounds" && (givenMembers(topFieldOf(field), fields) & field.bit) == 0)
    return {};
  if (field.syntax == Syntax::Instance)
    return fields.instance && fields.instance->kind == field.source ? Value(fields.instance->path) : Value();
  if (field.syntax == Syntax::Object && field.storage.type != FieldStorage::Type::Value) {
    Value::Object members;
    for (const FieldSpec& member : field.members) {
      if (member.storage) members.emplace_back(member.name.key, fieldValue(member, fields));
    }
    return members;
  }
  if (field.storage) return valueOfMember(field, &storedValue<std::byte>(field.storage, fields));
  for (const FileField& file : filesOf(fields)) {
    if (file.field == &field) return file.path;
  }
  const FieldSpec* const holder = findField(field.name.holder());
  const bool keptAsWritten = holder != nullptr && holder->storage.type == FieldStorage::Type::Value;
  return keptAsWritten ? storedValue<Value>(holder->storage, fields)[field.name.key] : Value();
}

Value defaultValue(const FieldSpec& field) {
  if (field.syntax == Syntax::Object) return {};
  if (field.storage.root != FieldStorage::Root::File) return fieldValue(field, Fields{});
  FileFields file;
  return valueOfMember(field, field.storage.in(&file));
}

const std::vector<BuiltInField>& builtInNodeFields() {
  static const std::vector<BuiltInField> kFields = publicFieldsOf(nodeFieldTable());
  return kFields;
}

const std::vector<BuiltInField>& builtInSceneFields() {
  static const std::vector<BuiltInField> kFields = publicFieldsOf(fileFieldTable());
  return kFields;
}

const BuiltInField* findBuiltInField(std::string_view name, const std::vector<BuiltInField>& among) {
  for (const BuiltInField& field : among) {
    if (field.name == name) return &field;
    if (name.starts_with(field.name + ".")) return findBuiltInField(name, field.members);
  }
  return nullptr;
}

}  // namespace diorama
