// Random splices on oddly formatted files, held against the same changes to a plain tree of values.
#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "document/document.hpp"
#include "document/splice/field_batch.hpp"
#include "support/support.hpp"
#include "support/untidy.hpp"

namespace diorama::test {
namespace {

/// The reference: a scene as one Value.
struct PlainScene {
  Value root;

  /// The path of a node's value; empty for the file.
  static bool search(const Value& value, std::string_view key, FieldPath& path) {
    for (const auto& [name, member] : value.members()) {
      const bool found =
          name == key && !path.empty() && (path.back() == "children" || path.back() == "nodes");
      path.push_back(name);
      if (found || search(member, key, path)) return true;
      path.pop_back();
    }
    return false;
  }
  FieldPath pathOf(std::string_view key, const FieldPath& more = {}) const {
    FieldPath path;
    search(root, key, path);
    path.insert(path.end(), more.begin(), more.end());
    return path;
  }
  Value& reach(const FieldPath& path) {
    Value* at = &root;
    for (const std::string& name : path)
      at = at->find(name) != nullptr ? at->find(name) : &at->set(name, Value::Object{});
    return *at;
  }
  bool has(const FieldPath& path) const {
    const Value* at = &root;
    for (const std::string& name : path) at = at != nullptr ? at->find(name) : nullptr;
    return at != nullptr;
  }
  /// Also drops what this empties, down to a path of `floor` segments.
  void erase(FieldPath path, std::size_t floor) {
    if (!has(path)) return;
    do {
      const std::string name = path.back();
      path.pop_back();
      reach(path).erase(name);
    } while (path.size() > floor && reach(path).size() == 0);
  }
  void insert(const Document& document, const Place& place, const std::string& key, Value node) {
    FieldPath map = place.holder.empty() ? FieldPath{} : FieldPath{"overrides", place.holder};
    map.emplace_back(place.parent == kFileDef ? "nodes" : "children");
    Value::Object& siblings = reach(pathOf(document[place.parent].key, map)).editMembers();
    const std::string_view before = place.before == kNoDef ? "" : document[place.before].key;
    siblings.emplace(std::ranges::find(siblings, before, &Value::Member::first), key, std::move(node));
  }
};

/// Every map of nodes with its order, which equality of values does not see.
void listNodeMaps(const Value& value, const std::string& path, std::set<std::string>& maps) {
  std::string keys;
  for (const auto& [name, member] : value.members()) {
    keys += " " + name;
    listNodeMaps(member, name, maps);
  }
  if (path == "nodes" || path == "children") maps.insert(keys);
}

std::string describeDocument(const Document& document) {
  std::string text = fmt::format("exposure {}\n", document.file().env.exposure);
  for (DefId id = document.nextBelow(kFileDef); id != kNoDef; id = document.nextBelow(id)) {
    const Definition& node = document[id];
    const auto keyOf = [&](DefId other) { return other == kNoDef ? "-" : document[other].key; };
    const Location where = document.locate(id, {"scale"});
    text +=
        fmt::format("{} {} {} {} {} {} {} {} {} {}:{} {}\n", keyOf(document.find(node.key)),
                    keyOf(node.parent), node.holder, keyOf(node.previous), keyOf(node.lastChild),
                    keyOf(document.findFormer(node.key)), node.fields->set, document.transform(id).scale.x,
                    node.fields->instance ? node.fields->instance->overrides.size() : 0, where.line,
                    where.column, document.value(id).text() + document.styleValue(id).text());
  }
  for (const std::uint8_t traits : {Traits::kInstance, Traits::kRare}) {
    for (const DefId id : document.nodesWith(traits)) text += fmt::format("{} ", document[id].key);
  }
  text += fmt::format("{} nodes\n", document.liveNodes());
  return text + Error{document.warnings()}.text();
}

class RandomSplices {
 public:
  explicit RandomSplices(unsigned seed) : random_(seed) {
    Value nodes = Value::Object{};
    for (unsigned i = random_() % 4; i > 0; --i) nodes.set(newKey(), node(2));
    plain.root.set("nodes", nodes);
    document = must(
        Document::parse(seed % 3 == 0 ? plain.root.pretty() : UntidyWriter(random_).write(plain.root), "f"));
  }

  void splice() {
    const DefId id = anyNode();
    const unsigned choice = random_() % 12;
    if (id == kFileDef || choice < 2) return insert();
    const std::string key((*document)[id].key);
    if (choice < 5) return set(id, key);
    if (choice < 7) return unset(id, key);
    if (choice < 9) return move(id, key);
    if (choice == 9) return remove(id, key);
    if (choice == 10) return rename(id, key);
    plain.reach({"env", "exposure"}) = random_() % 9;
    if (random_() % 2 == 0)
      return must(document->set(kFileDef, {"env", "exposure"}, plain.root["env"]["exposure"]));
    std::ranges::shuffle(plain.reach({"nodes"}).editMembers(), random_);
    plain.erase(plain.pathOf(key), plain.pathOf(key).size() - 1);
    plain.reach({"nodes", newKey()}) = node(1);
    must(document->assign(UntidyWriter(random_).write(plain.root)));
  }

  PlainScene plain;
  std::unique_ptr<Document> document;

 private:
  std::string newKey() { return fmt::format("{}{}", random_() % 5 == 0 ? "k\"\n" : "k", keys_++); }
  std::string part() { return fmt::format("p{}", random_() % 3); }

  Value node(int depth) {
    Value made = Value::Object{{"prefab", "p"}};
    if (random_() % 2 == 0) made.set("scale", Vec3(random_() % 9));
    for (unsigned i = depth > 0 ? random_() % 3 : 0; i > 0; --i) {
      PlainScene inner{made};
      const FieldPath map =
          random_() % 2 == 0 ? FieldPath{"children"} : FieldPath{"overrides", part(), "children"};
      inner.reach(map).set(newKey(), node(depth - 1));
      made = inner.root;
    }
    return made;
  }

  DefId anyNode() {
    std::vector<DefId> ids;
    for (DefId id = kFileDef; id != kNoDef; id = document->nextBelow(id)) ids.push_back(id);
    return ids[random_() % ids.size()];
  }

  Place anyPlace() {
    Place place{anyNode()};
    if (place.parent == kFileDef) return place;
    const Definition node = (*document)[place.parent];
    if (random_() % 2 == 0) return {place.parent, random_() % 2 == 0 ? part() : ""};
    return {node.parent,
            node.holder < 0 ? "" : (*document)[node.parent].fields->instance->overrides[node.holder].address,
            place.parent};
  }

  void insert() {
    const Place place = anyPlace();
    const std::string key = newKey();
    const Value made = node(1);
    plain.insert(*document, place, key, made);
    must(random_() % 2 == 0 ? document->insert(place, key, made)
                            : document->insertText(place, key, UntidyWriter(random_).write(made)));
  }

  void set(DefId id, const std::string& key) {
    const std::vector<FieldPath> paths{
        {"scale"}, {"overrides", part(), "scale"}, {"components", "A", "b"}, {"typo"}, {"was"}};
    const FieldPath& path = paths[random_() % paths.size()];
    Value value = random_() % 2 == 0 ? Value(random_() % 9) : Value(Vec3(random_() % 9, 1, 2));
    if (path[0] == "was") value = Value::Array{fmt::format("k{}", random_() % 9)};
    plain.reach(plain.pathOf(key, path)) = value;
    must(document->set(id, path, value));
  }

  void unset(DefId id, const std::string& key) {
    const std::vector<FieldPath> paths{
        {"scale"}, {"overrides", part(), "scale"}, {"components", "A", "b"}, {"overrides", part()}, {"was"}};
    const FieldPath& path = paths[random_() % paths.size()];
    plain.erase(plain.pathOf(key, path), plain.pathOf(key).size());
    must(document->unset(id, path));
  }

  std::size_t floorAbove(DefId id) const {
    return std::max<std::size_t>(plain.pathOf((*document)[(*document)[id].parent].key).size(), 1);
  }

  void remove(DefId id, const std::string& key) {
    plain.erase(plain.pathOf(key), floorAbove(id));
    must(document->remove(id));
  }

  void move(DefId id, const std::string& key) {
    const Place place = anyPlace();
    const bool loops = place.parent == id || document->isBelow(place.parent, id);
    if (!loops && place.before != id) {
      const FieldPath path = plain.pathOf(key);
      plain.insert(*document, place, "moving", plain.reach(path));
      plain.erase(path, floorAbove(id));
      renamePlain("moving", key);
    }
    EXPECT_EQ(codeOf(document->move(id, place)), loops ? "bad-value" : "ok");
  }

  void renamePlain(const std::string& key, const std::string& to) {
    FieldPath map = plain.pathOf(key);
    map.pop_back();
    std::ranges::find(plain.reach(map).editMembers(), key, &Value::Member::first)->first = to;
  }

  void rename(DefId id, const std::string& key) {
    const std::string to = newKey();
    renamePlain(key, to);
    must(document->rename(id, to));
  }

  std::mt19937 random_;
  int keys_ = 0;
};

TEST(SpliceProperty, TheLiveDocumentEqualsAFreshParseAndAPlainTree) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    RandomSplices run(seed);
    Document& live = *run.document;
    std::vector<std::pair<std::shared_ptr<DocumentUndo>, std::string>> history;
    for (int i = 0; i < 40; ++i) {
      const std::string before = live.bytes();
      run.splice();
      if (auto step = live.takeUndo()) history.emplace_back(step, before);
      SCOPED_TRACE(before + "\nbecame\n" + live.bytes());
      const auto fresh = must(Document::parse(live.bytes(), "f"));
      ASSERT_EQ(describeDocument(live), describeDocument(*fresh));
      const Value whole = must(Value::parse(live.bytes()));
      ASSERT_TRUE(whole == run.plain.root) << run.plain.root.pretty();
      std::set<std::string> maps, plainMaps;
      listNodeMaps(whole, "", maps);
      listNodeMaps(run.plain.root, "", plainMaps);
      ASSERT_EQ(maps, plainMaps);
    }
    const std::string last = live.bytes();
    for (; !history.empty(); history.pop_back()) {
      live.undo(*history.back().first);
      ASSERT_EQ(live.bytes(), history.back().second);
    }
    ASSERT_EQ(describeDocument(live), describeDocument(*must(Document::parse(live.bytes(), "f"))));
    live.undo(*live.takeUndo());
    ASSERT_EQ(live.bytes(), last);
  }
}

TEST(SpliceProperty, ABatchGivesTheBytesOfSingleSplices) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    RandomSplices run(seed);
    for (int i = 0; i < 6; ++i) run.splice();
    const std::string before = run.document->bytes();
    // Both are parsed anew, since a document takes its layout from the text that it was parsed from.
    const auto singly = must(Document::parse(before, "f"));
    Document& single = *singly;
    const auto batched = must(Document::parse(before, "f"));
    const DefId id = single.nextBelow(kFileDef);
    if (id == kNoDef) continue;
    FieldBatch batch(*batched);
    FieldSplices& fields = batch.of(batched->nextBelow(kFileDef));
    std::mt19937 random(seed);
    for (int i = 0; i < 30; ++i) {
      const std::string part = fmt::format("p{}", random() % 5);
      const std::vector<FieldPath> paths{
          {"scale"}, {"overrides", part, "scale"}, {"overrides", part, "components", "A", "b"}};
      const FieldPath& path = paths[random() % paths.size()];
      const unsigned choice = random() % 8;
      if (choice < 4) {
        const Value value = choice < 2 ? Value(random() % 9) : Value(Vec3(random() % 9, 1, 2));
        must(single.set(id, path, value));
        must(fields.set(path, value));
      } else if (choice < 7) {
        const FieldPath gone = choice == 4 ? FieldPath{"overrides", part} : path;
        must(single.unset(id, gone));
        fields.unset(gone, 0);
      } else if (single.renameField(id, {"overrides", part}, "p0")) {
        must(fields.rename({"overrides", part}, "p0"));
      }
    }
    must(batch.finish());
    EXPECT_LE(batched->version(), 1U);
    ASSERT_EQ(batched->bytes(), single.bytes()) << before;
    ASSERT_EQ(describeDocument(*batched), describeDocument(single)) << before;
  }
}

}  // namespace
}  // namespace diorama::test
