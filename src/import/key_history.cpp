#include "import/key_history.hpp"

#include "import/document_text.hpp"

namespace diorama::importing {

KeyHistory::KeyHistory(const std::string& earlier, const std::map<std::string, std::string>& identities) {
  for (const auto& [key, identity] : identities) keys_.try_emplace(identity, Value::Array{key});
  const Value lists = Value::parse(earlier).value_or(Value());
  for (const auto& [identity, list] : lists.members()) {
    const auto known = keys_.find(identity);
    if (known == keys_.end()) continue;
    const std::string key = known->second.front().asString();
    for (const Value& former : list.items()) {
      if (!former.isString() || former == key) continue;
      known->second.push_back(former);
      formerKeys_[key].push_back(former);
    }
  }
}

void KeyHistory::addFormerKeys(Value& node) const {
  if (Value* root = node.find("root")) addFormerKeys(*root);
  for (const std::string_view list : {"nodes", "children", "overrides"}) {
    Value* members = node.find(list);
    if (members == nullptr) continue;
    for (auto& [key, member] : members->editMembers()) {
      if (const auto former = formerKeys_.find(key); former != formerKeys_.end() && list != "overrides")
        member.editMembers().emplace(member.editMembers().begin(), "was", former->second);
      addFormerKeys(member);
    }
  }
}

Value KeyHistory::withFormerKeys(Value scene) const {
  if (!formerKeys_.empty()) addFormerKeys(scene);
  return scene;
}

std::string KeyHistory::text() const { return documentText(Value::Object(keys_.begin(), keys_.end())); }

}  // namespace diorama::importing
