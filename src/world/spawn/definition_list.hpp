/// Turns the definitions that code gives, with lists for `children` and optional names, into a scene's
/// `nodes`.
#pragma once

#include <diorama/mesh.hpp>
#include <diorama/value.hpp>
#include <unordered_map>

namespace diorama {

class DefinitionList {
 public:
  /// What a key stands for.
  struct Note {
    /// As given; "" when there was none.
    std::string name;
    /// As in a model's part path.
    std::string segment;
    /// For `lines`.
    std::shared_ptr<const Mesh> mesh;
  };

  /// `nodes` is a list of definitions, or an object of them by key. The keys of an object are kept, so
  /// that references among them hold; the nodes of a list get keys that no file uses.
  Result<Value> convert(const Value& nodes, int depth = 0);
  const Note& note(std::string_view key) const;

 private:
  Result<Value> convertNode(const Value& definition, Note& note, int depth);

  std::unordered_map<std::string, Note> notes_;
};

}  // namespace diorama
