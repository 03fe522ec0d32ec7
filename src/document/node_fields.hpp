/// The fields of a node or an override that hold no other node.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "document/settings_reader.hpp"

namespace diorama {

/// The commonest come first, since they are tried in this order.
enum class NodeField : std::uint8_t {
  Position,
  Mesh,
  Material,
  EulerAngles,
  Prefab,
  Overrides,
  Children,
  Scale,
  Rotation,
  Model,
  Components,
  Light,
  Camera,
  Make,
  Tags,
  Was,
  // In the order of their bits in Fields.
  Visible,
  Active,
  CastShadows,
  ReceiveShadows,
  AutoBatch,
  Locked,
  Removed
};
inline constexpr std::array<std::string_view, 23> kNodeFieldNames{
    "position", "mesh",   "material",    "eulerAngles",    "prefab",    "overrides", "children", "scale",
    "rotation", "model",  "components",  "light",          "camera",    "make",      "tags",     "was",
    "visible",  "active", "castShadows", "receiveShadows", "autoBatch", "locked",    "removed"};

constexpr bool isTransformField(NodeField field) {
  return field == NodeField::Position || field == NodeField::EulerAngles || field == NodeField::Rotation ||
         field == NodeField::Scale;
}
inline bool isTransformField(std::string_view name) {
  return name == "position" || name == "eulerAngles" || name == "rotation" || name == "scale";
}

class NodeFieldReader {
 public:
  NodeFieldReader(FieldReader& reader, Fields& fields, Given by)
      : reader_(reader), fields_(fields), rare_(fields), by_(by) {}

  /// Any field but `children`, `overrides`, `prefab` and `model`. Its key stands at `at`.
  void read(NodeField field, std::size_t at);
  /// `prefab` or `model`.
  std::string instancePath(NodeField field, std::size_t at);
  /// After the last field: warns of those that the node's source has no use for.
  void warnOfIdle(const GivenFields<kNodeFieldNames.size()>& given);

 private:
  void flag(NodeField field, std::size_t at);
  void formerKeys(std::size_t at);
  void claim(Source source, std::size_t at);

  FieldReader& reader_;
  Fields& fields_;
  RareSlot rare_;
  Given by_;
};

}  // namespace diorama
