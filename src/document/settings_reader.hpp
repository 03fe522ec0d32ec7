/// The fields whose values are small objects of their own, each read from the reader's next value.
#pragma once

#include "document/document.hpp"
#include "document/field_reader.hpp"

namespace diorama {

/// A node's RareFields, made when the first of them is met.
class RareSlot {
 public:
  explicit RareSlot(Fields& fields) : fields_(fields) {}
  RareFields* operator->();

 private:
  Fields& fields_;
  RareFields* rare_ = nullptr;
};

/// An override may give any part of a value, so less can be said about what it lacks.
enum class Given : std::uint8_t { ByNode, ByOverride };

MeshFields readMesh(FieldReader& reader, Given by);
MaterialFields readMaterial(FieldReader& reader, RareSlot& rare);
LightFields readLight(FieldReader& reader, Given by);
CameraFields readCamera(FieldReader& reader, Given by);
Value readMake(FieldReader& reader, Given by);
Value readComponents(FieldReader& reader, Given by);
Quat readQuaternion(FieldReader& reader);
Vec3 readScale(FieldReader& reader);

Environment readEnvironment(FieldReader& reader);
CameraBlock readCameraBlock(FieldReader& reader);
std::vector<std::pair<std::string, std::string>> readScripts(FieldReader& reader);

}  // namespace diorama
