#pragma once

#include "support/program.hpp"

namespace diorama::test {

/// A folder with street.scene.json, whose two lamps are instances of lamp.scene.json.
class LampStreetTest : public ProgramTest {
 protected:
  LampStreetTest() {
    folder.write("lamp.scene.json", R"({"nodes": {
  "pole": {"mesh": {"kind": "box", "size": [1, 4, 1]}, "position": [0, 2, 0], "children": {
    "arm": {"mesh": {"kind": "box"}, "position": [1, 1, 0],
            "material": {"color": "#111", "roughness": 0.50}}}}}})");
    folder.write("street.scene.json", R"({"nodes": {
  "eye": {"camera": {"ortho": 10}, "position": [0, 0, 20]},
  "lamp1": {"prefab": "lamp.scene.json", "tags": ["lit"]},
  "lamp2": {"prefab": "lamp.scene.json", "position": [10, 0, 0], "eulerAngles": [0, 90, 0], "overrides": {
    "arm": {"material": {"color": "#f00"}}}},
  "ghost": {"visible": false, "children": {"sheet": {"mesh": {"kind": "box"}, "position": [0, 2, 5]}}}}})");
  }
};

}  // namespace diorama::test
