/// A small glTF file with a skin, a morph target and clips, whose poses can be worked out by hand.
#pragma once

#include <fmt/core.h>

#include <diorama/files.hpp>
#include <string>
#include <vector>

namespace diorama::test {

/// Writes "rig.gltf", in which all meshes are triangles in the XY plane:
/// - "skin" has corners (-1, 0), (1, 0) and (0, 2). The first two follow "hip", at the origin, and the tip
///   follows "hip/knee", at (0, 1). Its own node stands far away, which must make no difference.
/// - "blob", at z = -5, is the same triangle, with a target that raises its tip by 2 and a rest weight of
/// 1/2.
/// - "flag", at z = -10, is the same triangle, rigid.
///
/// The clips last 2 s. "Bend" turns the knee by 90° about Z, "Swell" takes the weight from 0 to 1, and
/// "Slide", "Jump" and "Ease" take the flag to x = 4 linearly, by a step and by a spline. The last has no
/// name.
inline void writeRig(MemoryFiles& files) {
  std::vector<float> floats;
  std::string accessors;
  const auto add = [&](const char* type, int count, const std::vector<float>& values, const char* more = "") {
    accessors += fmt::format(R"({{"bufferView": 0, "byteOffset": {}, "componentType": 5126, "type": "{}",
                                 "count": {}{}}},)",
                             floats.size() * sizeof(float), type, count, more);
    floats.insert(floats.end(), values.begin(), values.end());
  };
  add("VEC3", 3, {-1, 0, 0, 1, 0, 0, 0, 2, 0}, R"(, "min": [-1, 0, 0], "max": [1, 2, 0])");
  add("VEC4", 3, {1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0});
  add("MAT4", 2,
      {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1});
  add("VEC3", 3, {0, 0, 0, 0, 0, 0, 0, 2, 0});
  add("SCALAR", 2, {0, 2}, R"(, "min": [0], "max": [2])");
  add("VEC4", 2, {0, 0, 0, 1, 0, 0, 0.70710678F, 0.70710678F});
  add("SCALAR", 2, {0, 1});
  add("VEC3", 2, {0, 0, -10, 4, 0, -10});
  add("VEC3", 6, {9, 9, 9, 0, 0, -10, 0, 4, 0, 0, 0, 0, 4, 0, -10, 9, 9, 9});
  std::string bytes(reinterpret_cast<const char*>(floats.data()), floats.size() * sizeof(float));
  accessors += fmt::format(
      R"({{"bufferView": 0, "byteOffset": {}, "componentType": 5121, "type": "VEC4", "count": 3}})",
      bytes.size());
  for (int vertex = 0; vertex < 3; ++vertex) bytes += {0, 1, 0, 0};

  const auto clip = [](const char* name, int node, const char* path, int output, const char* interpolation) {
    return fmt::format(
        R"({{"name": "{}", "channels": [{{"sampler": 0, "target": {{"node": {}, "path": "{}"}}}}],
                           "samplers": [{{"input": 4, "output": {}, "interpolation": "{}"}}]}})",
        name, node, path, output, interpolation);
  };
  files.write("rig.bin", bytes);
  files.write(
      "rig.gltf",
      fmt::format(R"({{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0, 1, 3, 4]}}],
    "nodes": [{{"name": "skin", "mesh": 0, "skin": 0, "translation": [64, 0, 0]}},
              {{"name": "hip", "children": [2]}}, {{"name": "knee", "translation": [0, 1, 0]}},
              {{"name": "blob", "mesh": 1, "translation": [0, 0, -5]}},
              {{"name": "flag", "mesh": 2, "translation": [0, 0, -10]}}],
    "skins": [{{"joints": [1, 2], "inverseBindMatrices": 2}}],
    "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 9}}}}]}},
               {{"primitives": [{{"attributes": {{"POSITION": 0}}, "targets": [{{"POSITION": 3}}]}}], "weights": [0.5]}},
               {{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
    "buffers": [{{"uri": "rig.bin", "byteLength": {0}}}], "bufferViews": [{{"buffer": 0, "byteLength": {0}}}],
    "accessors": [{1}], "animations": [{2}, {3}, {4}, {5}, {6}, {7}]}})",
                  bytes.size(), accessors, clip("Bend", 2, "rotation", 5, "LINEAR"),
                  clip("Swell", 3, "weights", 6, "LINEAR"), clip("Slide", 4, "translation", 7, "LINEAR"),
                  clip("Jump", 4, "translation", 7, "STEP"), clip("Ease", 4, "translation", 8, "CUBICSPLINE"),
                  clip("", 4, "translation", 7, "LINEAR")));
}

}  // namespace diorama::test
