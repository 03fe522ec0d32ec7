/// What the writers of one conversion share.
#pragma once

#include <assimp/scene.h>

#include <algorithm>
#include <diorama/import.hpp>

#include "assimp/companions.hpp"
#include "assimp/glb.hpp"
#include "assimp/hierarchy.hpp"
#include "assimp/space.hpp"

namespace diorama::model_import {

struct Job {
  const SourceFile& file;
  const aiScene& scene;
  const Companions& companions;
  Conversion& conversion;
  const Space space{scene, file.format};
  const Hierarchy hierarchy = hierarchyOf(scene, file);
  Glb glb{};

  /// Saying the same twice adds nothing, here and in `leaveOut`.
  void warn(std::string code, std::string message) {
    addOnce(conversion.warnings,
            Diagnostic{Severity::Warning, std::move(code), {file.path}, std::move(message)});
  }
  void leaveOut(const std::string& kind, std::string place) {
    addOnce(conversion.leftOut[kind], std::move(place));
  }
  void count(const std::string& kind, std::size_t number) {
    if (number > 0) conversion.brought[kind] += number;
  }

 private:
  template <class T>
  static void addOnce(std::vector<T>& list, T item) {
    if (std::ranges::find(list, item) == list.end()) list.push_back(std::move(item));
  }
};

}  // namespace diorama::model_import
