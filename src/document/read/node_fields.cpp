#include "document/read/node_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "document/document.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

/// The fields, unless reading them found an error.
Result<Fields> fieldsUnlessFailed(Fields&& fields, std::vector<Problem>& problems, std::string_view file) {
  Error error;
  for (Problem& problem : problems) {
    if (problem.severity != Severity::Error) continue;
    error.diagnostics.push_back(
        {Severity::Error, std::string(problem.code), {std::string(file)}, std::move(problem.message)});
  }
  if (!error.diagnostics.empty()) return fail(std::move(error));
  return std::move(fields);
}

/// An override that stands alone can hold no structure.
void readLoneField(BasicNodeFieldReader<ValueScanner>& own, BasicFieldReader<ValueScanner>& reader,
                   const FieldSpec& field) {
  if (!field.isStructure()) {
    own.readField(field, 0);
  } else if (field.syntax == Syntax::Instance) {
    own.readSwap(field, 0);
  } else {
    reader.error(0, R"("children" and "overrides" cannot be set here)");
  }
}

std::vector<Problem> readLoneOverride(const Value& value, std::string_view file, int version,
                                      Fields& fields) {
  BasicFieldReader<ValueScanner> reader(ValueScanner(value), file, version);
  reader.takesBindings = false;
  BasicNodeFieldReader<ValueScanner> own(reader, fields, Given::ByOverride);
  reader.name("the override");
  own.read([&](const FieldSpec& field, std::size_t /*at*/) { readLoneField(own, reader, field); });
  return std::move(reader.scanner.problems());
}

}  // namespace

template <class Input>
void BasicNodeFieldReader<Input>::readField(const FieldSpec& field, std::size_t at) {
  if (field.merging != Merging::Overridable && !admits(field, at)) return;
  if (field.source != Source::None) claimSource(field.source, at);
  if (field.bit != 0) {
    // A field and its rival share a bit.
    if ((out_.node->set & field.bit) != 0 && !field.rival.empty()) {
      const auto [first, second] = std::minmax(field.name.key, field.rival);
      reader_.error(at, fmt::format("{} and {} are both given; keep one", quote(first), quote(second)));
    }
    out_.node->set |= field.bit;
  }
  readValue(field, nullptr);
}

template <class Input>
bool BasicNodeFieldReader<Input>::admits(const FieldSpec& field, std::size_t at) {
  if ((field.merging == Merging::NodeOnly) == (by_ == Given::ByNode)) return true;
  if (by_ == Given::ByNode) {
    reader_.scanner.report(
        at, "unknown-field",
        fmt::format("{} is a field of overrides; {}", quote(field.name.key),
                    field.syntax == Syntax::Switch ? R"(to switch a node off, use "active": false)"
                                                   : R"(write the node among its parent's "children")"),
        Severity::Warning);
    reader_.scanner.value(FieldReader::kValueDepth);
    return false;
  }
  Fields unused;
  BasicNodeFieldReader(reader_, unused, by_).readValue(field, nullptr);
  reader_.noEffect(at, fmt::format("{} has no effect in an override; put it {}", quote(field.name.key),
                                   field.bit == Fields::kWas ? "on the node that was renamed"
                                                             : "where the node is defined"));
  return false;
}

template <class Input>
bool BasicNodeFieldReader<Input>::readValue(const FieldSpec& field, ObjectReading* holder) {
  const std::size_t offset = reader_.scanner.offset();
  const std::size_t problems = reader_.scanner.problems().size();
  readPlainValue(field, holder);
  return reader_.scanner.problems().size() != problems && bind(field, offset, problems);
}

template <class Input>
bool BasicNodeFieldReader<Input>::bind(const FieldSpec& field, std::size_t offset, std::size_t problems) {
  if (out_.node == nullptr || !reader_.takesBindings || !field.isBindable()) return false;
  Value value = reader_.valueAt(offset);
  if (!isComputed(field, value)) return false;
  std::vector<Problem>& found = reader_.scanner.problems();
  if (reader_.version < 2) {
    if (found.back().severity == Severity::Error)
      found.back().message +=
          "; a `$param` or an `$expr` here needs format version 2, so run `diorama upgrade`";
    return false;
  }
  found.erase(found.begin() + static_cast<std::ptrdiff_t>(problems), found.end());
  reader_.checkForm(value, offset);
  for (const Value& item : value.items()) reader_.checkForm(item, offset);
  static const Fields kDefaults{.rare = std::make_shared<RareFields>()};
  if (field.syntax == Syntax::Path) out_.rare().files.pop_back();
  if (field.syntax == Syntax::Switch) {
    out_.node->on = static_cast<std::uint16_t>((out_.node->on & ~field.bit) | (kDefaults.on & field.bit));
  } else if (field.storage) {
    const bool isRare = field.storage.root == FieldStorage::Root::Rare;
    field.storage.copy(out_.root(field.storage),
                       isRare ? static_cast<const void*>(kDefaults.rare.get()) : &kDefaults);
  }
  out_.rare().bindings.push_back({&field, std::move(value)});
  return true;
}

template <class Input>
bool BasicNodeFieldReader<Input>::overlays() const {
  return by_ == Given::ByOverride ||
         (out_.node != nullptr && reader_.version > 1 && reader_.hasKey(start_, "prefab"));
}

template <class Input>
Value BasicNodeFieldReader<Input>::readNamedData(std::string_view wanted) {
  Value::Object members;
  reader_.entries(wanted, [&](std::string_view name, std::size_t at) {
    if (name.empty() || name.starts_with('$'))
      reader_.error(
          at, fmt::format(R"({} cannot be a parameter's name, which is not empty and starts with no "$")",
                          quote(name)));
    members.emplace_back(name, reader_.data());
  });
  return members;
}

template <class Input>
void BasicNodeFieldReader<Input>::readPlainValue(const FieldSpec& field, ObjectReading* holder) {
  switch (field.syntax) {
    case Syntax::Switch: {
      std::uint16_t& on = out_.node->on;
      on = static_cast<std::uint16_t>(reader_.boolean() ? on | field.bit : on & ~field.bit);
      return;
    }
    case Syntax::Bool:
      out_.member<bool>(field) = reader_.boolean();
      return;
    case Syntax::Number:
      out_.member<float>(field) = reader_.number(field.range);
      return;
    case Syntax::Strength:
      out_.member<float>(field) = reader_.strength(field.range);
      return;
    case Syntax::Pair:
      out_.member<Vec2>(field) = reader_.pair();
      return;
    case Syntax::WholeNumber:
      out_.member<std::uint16_t>(field) = static_cast<std::uint16_t>(reader_.wholeNumber(field.range));
      return;
    case Syntax::Choice: {
      const std::optional<std::size_t> choice = reader_.choice(field);
      if (choice) out_.member<std::uint8_t>(field) = static_cast<std::uint8_t>(*choice);
      if (holder != nullptr) holder->kindKnown = choice.has_value();
      return;
    }
    case Syntax::Color:
      out_.member<Vec3>(field) = reader_.color();
      return;
    case Syntax::Vector:
      return readVector(field);
    case Syntax::Scale:
      out_.member<Vec3>(field) = reader_.scale();
      return;
    case Syntax::Size: {
      std::size_t count = 0;
      out_.member<Vec3>(field) = reader_.size(field.range, count);
      if (holder != nullptr) holder->sizeCount = count;
      return;
    }
    case Syntax::EulerAngles:
      out_.member<Quat>(field) = fromEuler(reader_.vector());
      return;
    case Syntax::Quaternion:
      out_.member<Quat>(field) = reader_.quaternion();
      return;
    case Syntax::Text:
    case Syntax::Factory:
      if (std::string text = reader_.text(field.wanted); field.storage)
        out_.member<std::string>(field) = std::move(text);
      return;
    case Syntax::TextList:
      out_.member<std::vector<std::string>>(field) = reader_.texts();
      return;
    case Syntax::Path:
      return readPath(field);
    case Syntax::Data:
      reader_.data();
      return;
    case Syntax::Arguments:
      out_.member<Value>(field) = readNamedData("an object of parameters' names and their values");
      return;
    case Syntax::Parameters:
      out_.member<Value>(field) = readNamedData("an object of names and their defaults or declarations");
      return;
    case Syntax::Object:
      return readObject(field);
    case Syntax::Materials:
      return readMaterials();
    case Syntax::Components:
      out_.member<Value>(field) = readComponents();
      return;
    case Syntax::Scripts:
      return readScripts();
    default:
      return reader_.skip();
  }
}

template <class Input>
void BasicNodeFieldReader<Input>::readVector(const FieldSpec& field) {
  const std::size_t offset = reader_.scanner.offset();
  const Vec3 floats = reader_.vector();
  if (field.storage.type == FieldStorage::Type::Position) {
    ExactTransform& transform = out_.node->transform;
    transform.position = floats;
    if (isFar(floats)) transform.setExactPosition(reader_.farVector(offset, floats));
  } else if (field.storage.type == FieldStorage::Type::DVec3) {
    out_.member<DVec3>(field) = isFar(floats) ? reader_.farVector(offset, floats) : DVec3(floats);
  } else {
    out_.member<Vec3>(field) = floats;
  }
}

template <class Input>
void BasicNodeFieldReader<Input>::readObject(const FieldSpec& object) {
  void* const stored = object.storage ? out_.address(object.storage) : nullptr;
  if (!reader_.expect('{', object.wanted)) return;
  GivenFields given{object.members};
  ObjectReading reading{given, reader_.scanner.offset(), by_, by_ == Given::ByNode, 1, out_.node, out_.file};
  unsigned bits = 0;
  bool bound = false;
  std::uint32_t kindsThatUseAll = ~0U;
  reader_.fields(given, [&](const FieldSpec& member, std::size_t /*at*/) {
    bits |= member.bit;
    kindsThatUseAll &= member.kinds;
    bound = readValue(member, &reading) || bound;
  });
  if (stored != nullptr) {
    addGivenMembers(object, stored, bits);
    if (object.storage.type == FieldStorage::Type::Value)
      *static_cast<Value*>(stored) = reader_.valueAt(reading.offset);
  }
  const auto check = [&] {
    if (kindsThatUseAll != ~0U && reading.kindKnown) {
      // An object's `kind` is its first row.
      const std::size_t kind = out_.member<std::uint8_t>(*object.members.begin());
      if ((kindsThatUseAll >> kind & 1U) == 0) warnOfIdleMembers(object, given, kind);
    }
    if (object.check != nullptr && !bound) object.check(reading, reader_.scanner.problems());
  };
  std::vector<Problem>& problems = reader_.scanner.problems();
  const auto before = std::ssize(problems);
  check();
  // The `prefab` that makes these values an overlay may come later in the text, so it is sought only now.
  if (std::ssize(problems) == before || by_ == Given::ByOverride || !overlays()) return;
  problems.erase(problems.begin() + before, problems.end());
  reading.by = Given::ByOverride;
  reading.kindKnown = reading.kindKnown && object.members.find("kind") != nullptr && given.find("kind");
  check();
}

template <class Input>
void BasicNodeFieldReader<Input>::readPath(const FieldSpec& field) {
  std::string path = reader_.joinedPath();
  if (field.storage) {
    out_.member<std::string>(field) = std::move(path);
  } else if (out_.node != nullptr) {
    out_.rare().files.push_back({&field, std::move(path), reader_.version});
  }
}

template <class Input>
void BasicNodeFieldReader<Input>::readMaterials() {
  std::vector<NamedMaterial>& materials = out_.rare().materials;
  reader_.entries("an object of the model's material names and their keys", [&](std::string_view name,
                                                                                std::size_t at) {
    if (name.empty() || isFormTag(name))
      reader_.error(at, R"(a key of "materials" is a material's name, or [N] for its place in the model)");
    Fields keys;
    BasicNodeFieldReader(reader_, keys, Given::ByOverride).readField(*findField("material"), at);
    materials.push_back({std::string(name), std::make_shared<const Fields>(std::move(keys))});
  });
}

template <class Input>
Value BasicNodeFieldReader<Input>::readComponents() {
  Value::Object components;
  reader_.entries("an object of component types", [&](std::string_view type, std::size_t at) {
    checkTypeName(type, at);
    if (reader_.version < 2) out_.rare().plainComponents |= newerComponentBit(type);
    const bool takenOff = reader_.scanner.peek() == 'n' && overlays();
    if (!takenOff && !reader_.expect('{', "an object of the component's fields, or {}")) return;
    const Value& fields = components.emplace_back(type, reader_.data()).second;
    if (fields.size() == 1 && fields.members()[0].second.isString() &&
        (reader_.version > 1 ? isFormTag : isDataFormTag)(fields.members()[0].first)) {
      reader_.error(at, fmt::format("{} must hold fields; put {} inside one", quote(type), fields.text()));
    }
  });
  return components;
}

template <class Input>
void BasicNodeFieldReader<Input>::readScripts() {
  reader_.entries("an object of component types and their Lua files",
                  [&](std::string_view type, std::size_t at) {
                    checkTypeName(type, at);
                    out_.file->scripts.emplace_back(type, reader_.text("the path of a Lua file"));
                  });
}

template <class Input>
void BasicNodeFieldReader<Input>::checkTypeName(std::string_view type, std::size_t at) {
  if (type.empty()) reader_.error(at, "a component type needs a name");
  if (isBuiltInComponent(type)) {
    reader_.error(
        at, fmt::format("{} is reserved for the fields of nodes; give the type another name", quote(type)));
  }
}

template <class Input>
void BasicNodeFieldReader<Input>::claimSource(Source source, std::size_t at) {
  Fields& node = *out_.node;
  if (node.source == Source::None) {
    node.source = source;
    return;
  }
  // Beside `prefab`, another source gives values for the prefab's root.
  const Source other = source == Source::Prefab ? node.source : source;
  const bool besidePrefab = source == Source::Prefab || node.source == Source::Prefab;
  if (besidePrefab && reader_.version > 1 && other != Source::Model && node.rootSource == Source::None) {
    node.source = Source::Prefab;
    node.rootSource = other;
    return;
  }
  reader_.scanner.report(
      at, "multiple-sources",
      fmt::format(R"(a node has one source, but this has "{}" and "{}"; move one to a child)",
                  sourceName(node.rootSource != Source::None ? node.rootSource : node.source),
                  sourceName(source)));
}

template <class Input>
std::string BasicNodeFieldReader<Input>::readInstancePath(const FieldSpec& field) {
  const std::size_t offset = reader_.scanner.offset();
  const std::size_t problems = reader_.scanner.problems().size();
  std::string path = reader_.text("a file's path");
  if (reader_.scanner.problems().size() != problems) bind(field, offset, problems);
  return path;
}

template <class Input>
void BasicNodeFieldReader<Input>::readInstance(const FieldSpec& field, std::size_t at,
                                               InstanceFields& instance) {
  instance.kind = field.source;
  instance.path = readInstancePath(field);
  claimSource(field.source, at);
}

template <class Input>
void BasicNodeFieldReader<Input>::readSwap(const FieldSpec& field, std::size_t at) {
  auto swap =
      std::make_shared<InstanceFields>(InstanceFields{.kind = field.source, .path = readInstancePath(field)});
  if (reader_.version < field.overrideVersion) {
    reader_.error(
        at, fmt::format(R"(an override cannot set "{}" before format version {}; run `diorama upgrade`, )"
                        "or remove the part and add a child in its place",
                        field.name.key, field.overrideVersion));
  } else if (std::exchange(out_.node->instance, std::move(swap))) {
    reader_.scanner.report(at, "multiple-sources",
                           R"(an override has one of "prefab" and "model"; keep one)");
  }
}

template <class Input>
void BasicNodeFieldReader<Input>::warnOfIdleMembers(const FieldSpec& object, const GivenFields& given,
                                                    std::size_t kind) {
  for (const FieldSpec& member : object.members) {
    const std::optional<std::size_t> at = given.find(member.name.key);
    if (!at || (member.kinds >> kind & 1U) != 0) continue;
    reader_.noEffect(*at, fmt::format("{} has no effect on a {}{}; remove it", quote(member.name.key),
                                      object.members.begin()->choices[kind], object.kindSuffix));
  }
}

template <class Input>
void BasicNodeFieldReader<Input>::warnOfIdle(const GivenFields& given) {
  const Source source = out_.node->source;
  // Whether a prefab node takes a material depends on the prefab's root.
  if ((out_.node->set & Fields::kMaterial) != 0 && !takesMaterial(source) && source != Source::Prefab &&
      given.find("material")) {
    reader_.noEffect(*given.find("material"),
                     R"("material" has no effect here; put it on a node with a "mesh" or a "model")");
  }
  if (source == Source::Prefab || source == Source::Model) return;
  if (!materialsOf(*out_.node).empty())
    reader_.noEffect(*given.find("materials"),
                     R"("materials" has no effect here; put it on a node with a "model")");
  for (const char* key : {"overrides", "args", "stream"}) {
    if (const std::optional<std::size_t> at = given.find(key))
      reader_.noEffect(
          *at, fmt::format(R"("{}" has no effect here; put it on a node with a "prefab" or a "model")", key));
  }
}

template class BasicNodeFieldReader<Scanner>;
template class BasicNodeFieldReader<ValueScanner>;

Result<Fields> parseOverride(const Value& value, std::string_view file, int version) {
  Fields fields;
  std::vector<Problem> problems = readLoneOverride(value, file, version, fields);
  return fieldsUnlessFailed(std::move(fields), problems, file);
}

Fields rereadOverride(const Value& value) {
  Fields fields;
  readLoneOverride(value, "", kFormatVersion, fields);
  return fields;
}

Result<Fields> parseField(const FieldSpec& field, const Value& value, std::string_view file) {
  const FieldSpec& top = topFieldOf(field);
  Result<Fields> fields(tl::in_place);
  BasicFieldReader<ValueScanner> reader(ValueScanner(value, &top == &field ? "" : field.name.key), file,
                                        kFormatVersion);
  reader.takesBindings = false;
  BasicNodeFieldReader<ValueScanner> own(reader, *fields, Given::ByOverride);
  reader.name(top.name.key);
  readLoneField(own, reader, top);
  if (!reader.scanner.problems().empty())
    fields = fieldsUnlessFailed(std::move(*fields), reader.scanner.problems(), file);
  return fields;
}

}  // namespace diorama
