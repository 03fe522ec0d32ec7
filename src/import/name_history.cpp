#include "import/name_history.hpp"

#include <algorithm>

#include "import/document_text.hpp"

namespace diorama::importing {
namespace {

std::string ownNameOf(const SourceIdentity& identity) {
  return identity.path.substr(identity.path.rfind('/') + 1);
}

}  // namespace

// A line of the text is a name, and then its thing's id, its path and its former names.
NameHistory::NameHistory(const std::string& text) {
  const Value lines = Value::parse(text).value_or(Value());
  for (const auto& [name, line] : lines.members()) {
    Entry& entry = entries_[name] = {{line[0].asString(), line[1].asString()}};
    for (std::size_t index = 2; index < line.items().size(); ++index)
      entry.former.push_back(line[index].asString());
  }
}

std::string NameHistory::text() const {
  Value::Object lines;
  for (const auto& [name, entry] : entries_) {
    Value::Array line{entry.identity.id, entry.identity.path};
    line.insert(line.end(), entry.former.begin(), entry.former.end());
    lines.emplace_back(name, std::move(line));
  }
  return documentText(lines);
}

std::map<std::string, std::string> NameHistory::match(
    const std::map<std::string, SourceIdentity>& things) const {
  std::map<std::string, std::string> matches;
  std::set<std::string> matched;
  // Pairs the things that are still single, where each side has exactly one with the same mark.
  const auto pairBy = [&](const auto& markOf, bool mayDifferInId) {
    std::map<std::string, std::pair<std::vector<std::string>, std::vector<std::string>>> groups;
    for (const auto& [name, identity] : things) {
      if (!matches.contains(name)) groups[markOf(identity)].first.push_back(name);
    }
    for (const auto& [name, entry] : entries_) {
      if (!matched.contains(name)) groups[markOf(entry.identity)].second.push_back(name);
    }
    for (auto& [mark, group] : groups) {
      const auto& [now, before] = group;
      if (mark.empty() || now.size() != 1 || before.size() != 1) continue;
      if (!mayDifferInId && !things.at(now[0]).id.empty() && !entries_.at(before[0]).identity.id.empty())
        continue;
      matches[now[0]] = before[0];
      matched.insert(before[0]);
    }
  };
  if (entries_.empty()) return matches;
  pairBy([](const SourceIdentity& identity) { return identity.id + "\n" + identity.path; }, true);
  pairBy([](const SourceIdentity& identity) { return identity.id; }, true);
  pairBy([](const SourceIdentity& identity) { return identity.path; }, true);
  pairBy(ownNameOf, false);
  // Things that share an identity can only be told apart by their names.
  for (const auto& [name, identity] : things) {
    const auto entry = entries_.find(name);
    const bool isSame = entry != entries_.end() && entry->second.identity.path == identity.path;
    if (isSame && !matches.contains(name) && matched.insert(name).second) matches[name] = name;
  }
  return matches;
}

Renames NameHistory::assign(const std::map<std::string, SourceIdentity>& things, const Rules& rules) {
  const std::map<std::string, std::string> matches = match(things);
  // Each name that was ever given, with the present name of its thing.
  std::map<std::string, std::string> owners;
  for (const auto& [name, entry] : entries_) {
    owners[name] = name;
    for (const std::string& former : entry.former) owners[former] = name;
  }

  Renames renames;
  for (const auto& [wanted, identity] : things) {
    const auto found = matches.find(wanted);
    const std::string old = found == matches.end() ? "" : found->second;
    Entry entry = old.empty() ? Entry{} : std::move(entries_.extract(old).mapped());
    std::string name = old;
    if (old.empty() || (rules.followsRenames && ownNameOf(identity) != ownNameOf(entry.identity))) {
      const auto isFree = [&] {
        const auto owner = owners.find(name);
        if (owner != owners.end()) return owner->second == old;
        return !rules.isTaken(name) && (name == wanted || !things.contains(name));
      };
      name = wanted;
      for (int number = 2; !isFree(); ++number) name = rules.numbered(wanted, number);
      owners[name] = name;
    }
    std::erase(entry.former, name);
    if (!old.empty() && name != old) entry.former.insert(entry.former.begin(), old);
    entry.identity = identity;
    entries_[name] = std::move(entry);
    if (name != wanted) renames[wanted] = name;
  }
  return renames;
}

const std::vector<std::string>& NameHistory::formerNames(const std::string& name) const {
  static const std::vector<std::string> kNone;
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? kNone : entry->second.former;
}

bool NameHistory::hasFormerNames() const {
  return std::ranges::any_of(entries_, [](const auto& entry) { return !entry.second.former.empty(); });
}

}  // namespace diorama::importing
