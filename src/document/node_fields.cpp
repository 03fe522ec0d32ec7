#include "document/node_fields.hpp"

#include <fmt/core.h>

#include <utility>

namespace diorama {

std::string_view sourceName(Source source) {
  static constexpr std::array<std::string_view, 7> kNames{"",      "mesh",   "model", "prefab",
                                                          "light", "camera", "make"};
  return kNames[static_cast<std::size_t>(source)];
}

void NodeFieldReader::read(NodeField field, std::size_t at) {
  switch (field) {
    case NodeField::Position:
      fields_.set |= Fields::kPosition;
      fields_.transform.position = reader_.vector();
      return;
    case NodeField::EulerAngles:
    case NodeField::Rotation:
      if ((fields_.set & Fields::kRotation) != 0)
        reader_.error(at, R"("eulerAngles" and "rotation" are both given; keep one)");
      fields_.set |= Fields::kRotation;
      fields_.transform.rotation =
          field == NodeField::Rotation ? readQuaternion(reader_) : fromEuler(reader_.vector());
      return;
    case NodeField::Scale:
      fields_.set |= Fields::kScale;
      fields_.transform.scale = readScale(reader_);
      return;
    case NodeField::Material:
      fields_.set |= Fields::kMaterial;
      fields_.material = readMaterial(reader_, rare_);
      return;
    case NodeField::Components:
      fields_.set |= Fields::kComponents;
      rare_->components = readComponents(reader_, by_);
      return;
    case NodeField::Tags:
      fields_.set |= Fields::kTags;
      rare_->tags = reader_.texts();
      return;
    case NodeField::Was:
      return formerKeys(at);
    case NodeField::Mesh:
      claim(Source::Mesh, at);
      fields_.mesh = readMesh(reader_, by_);
      return;
    case NodeField::Light:
      claim(Source::Light, at);
      rare_->light = readLight(reader_, by_);
      return;
    case NodeField::Camera:
      claim(Source::Camera, at);
      rare_->camera = readCamera(reader_, by_);
      return;
    case NodeField::Make:
      claim(Source::Make, at);
      rare_->make = readMake(reader_, by_);
      return;
    default:
      return flag(field, at);
  }
}

void NodeFieldReader::flag(NodeField field, std::size_t at) {
  if (field == NodeField::Removed && by_ == Given::ByNode) {
    reader_.scanner.report(at, "unknown-field",
                           R"("removed" is a field of overrides; to switch a node off, use "active": false)",
                           Severity::Warning);
    reader_.scanner.value(FieldReader::kValueDepth);
    return;
  }
  const unsigned bit = 1U << (static_cast<unsigned>(field) - static_cast<unsigned>(NodeField::Visible));
  fields_.set = static_cast<std::uint16_t>(fields_.set | bit);
  fields_.on = static_cast<std::uint16_t>(reader_.boolean() ? fields_.on | bit : fields_.on & ~bit);
}

void NodeFieldReader::formerKeys(std::size_t at) {
  std::vector<std::string> keys = reader_.texts();
  if (by_ == Given::ByOverride) {
    return reader_.noEffect(at, R"("was" has no effect in an override; put it on the node that was renamed)");
  }
  fields_.set |= Fields::kWas;
  rare_->was = std::move(keys);
}

void NodeFieldReader::claim(Source source, std::size_t at) {
  if (fields_.source == Source::None) {
    fields_.source = source;
    return;
  }
  reader_.scanner.report(
      at, "multiple-sources",
      fmt::format(R"(a node has one source, but this has "{}" and "{}"; move one to a child)",
                  sourceName(fields_.source), sourceName(source)));
}

std::string NodeFieldReader::instancePath(NodeField field, std::size_t at) {
  const Source source = field == NodeField::Prefab ? Source::Prefab : Source::Model;
  std::string path = reader_.text("a file's path");
  if (by_ == Given::ByNode) {
    claim(source, at);
  } else {
    reader_.error(at,
                  fmt::format(R"(an override cannot set "{}"; remove the part and add a child in its place)",
                              sourceName(source)));
  }
  return path;
}

void NodeFieldReader::warnOfIdle(const GivenFields<kNodeFieldNames.size()>& given) {
  if (by_ == Given::ByOverride) return;
  const Source source = fields_.source;
  const auto warn = [&](NodeField field, std::string_view message) {
    const auto index = static_cast<std::size_t>(field);
    if (given.has(index)) reader_.noEffect(given.at[index], std::string(message));
  };
  if (source != Source::Mesh && source != Source::Model) {
    warn(NodeField::Material,
         source == Source::Prefab
             ? R"("material" has no effect on a prefab node; set it in the override of a part)"
             : R"("material" has no effect here; put it on a node with a "mesh" or a "model")");
  }
  if (source != Source::Prefab && source != Source::Model) {
    warn(NodeField::Overrides,
         R"("overrides" has no effect here; put it on a node with a "prefab" or a "model")");
  }
}

}  // namespace diorama
