/// The keys that a scene's nodes have had in the imports so far.
#pragma once

#include <diorama/value.hpp>
#include <map>
#include <string>
#include <vector>

namespace diorama::importing {

class KeyHistory {
 public:
  /// `earlier` is the last import's `text`, or "". `identities` is this import's, by key.
  KeyHistory(const std::string& earlier, const std::map<std::string, std::string>& identities);

  /// The scene with `was` on each node whose key has changed.
  Value withFormerKeys(Value scene) const;
  std::string text() const;

 private:
  void addFormerKeys(Value& node) const;

  /// By identity: the present key, and then the former ones.
  std::map<std::string, Value::Array> keys_;
  /// By the present key.
  std::map<std::string, Value::Array> formerKeys_;
};

}  // namespace diorama::importing
