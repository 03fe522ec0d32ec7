/// `duplicate` and `paste`: both put a clip into the file under keys that are free there.
#include <map>

#include "core/paths.hpp"
#include "edit/clip.hpp"
#include "edit/editing.hpp"

namespace diorama {
namespace {

using NewKeys = std::map<std::string, std::string, std::less<>>;

/// The leading segments of an address are keys of the clip, up to the first instance.
std::string withNewKeys(const std::string& address, const Document& clip, const NewKeys& keys) {
  std::string result;
  bool inFile = true;
  for (const std::string& segment : split(address, '/')) {
    const DefId def = inFile ? clip.find(segment) : kNoDef;
    const auto renamed = def != kNoDef ? keys.find(segment) : keys.end();
    result += (result.empty() ? "" : "/") + (renamed != keys.end() ? renamed->second : segment);
    inFile = def != kNoDef && !clip[def].fields->instance;
  }
  return result;
}

/// `rootKey`, when given, is for the first node.
NewKeys chooseKeys(const Editing& editing, const Document& clip, const std::string& rootKey) {
  NewKeys keys;
  std::set<std::string> chosen{rootKey};
  for (DefId def = clip.nextBelow(kFileDef); def != kNoDef; def = clip.nextBelow(def)) {
    const std::string key(clip[def].key);
    const auto taken = [&](const std::string& wanted) {
      return editing.keyTaken(wanted) || chosen.contains(wanted) ||
             (wanted != key && clip.find(wanted) != kNoDef);
    };
    const std::string fresh = keys.empty() && !rootKey.empty() ? rootKey : freeKey(key, taken);
    chosen.insert(fresh);
    keys.emplace(key, fresh);
  }
  return keys;
}

Result<Targets> insertClip(const Editing& editing, Document& clip, const Place& place,
                           const std::string& rootKey) {
  const NewKeys keys = chooseKeys(editing, clip, rootKey);
  Result<> result = rewriteMentions(clip, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind == Mention::Ref) text = withNewKeys(text, clip, keys);
  });
  std::vector<std::pair<DefId, std::string>> roots;
  for (DefId def = clip.nextBelow(kFileDef); result && def != kNoDef; def = clip.nextBelow(def)) {
    const std::string& key = keys.find(clip[def].key)->second;
    if (clip[def].parent == kFileDef) {
      roots.emplace_back(def, key);
    } else if (key != clip[def].key) {
      result = clip.rename(def, key);
    }
    if (result && (clip[def].fields->set & Fields::kWas) != 0) result = clip.unset(def, {"was"});
  }
  if (!result) return fail(result.error());

  Targets inserted;
  for (const auto& [root, key] : roots) {
    const Result<DefId> def = editing.document().insertText(place, key, clip.remarkedText(root));
    if (!def) return fail(def.error());
    noteNewKeys(editing, *def);
    inserted.push_back({*def});
  }
  return inserted;
}

/// Right after a node; for a part, after the others under its parent.
Place placeAfter(const FileView& view, Target original) {
  if (isPart(original)) return view.placeUnder(view.parent(original));
  const Document& document = view.document();
  const Definition& node = document[original.def];
  const bool followed = node.next != kNoDef && document[node.next].holder == node.holder;
  return {node.parent, holderOf(document, original.def), followed ? node.next : kNoDef};
}

/// The pasted nodes bring the scripts of the types that are not known here.
Result<> pasteScripts(const Editing& editing, const Document& clip) {
  const Value known = editing.view.document().value(kFileDef)["scripts"];
  for (const auto& [type, script] : clip.file().scripts) {
    if (known.find(type) != nullptr || editing.world().components().find(type) != nullptr) continue;
    const FieldPath path{"scripts", type};
    Result<> set = editing.check(nestedIn(path, script), true).and_then([&, &script = script] {
      return editing.document().set(kFileDef, path, script);
    });
    if (!set) return set;
  }
  return {};
}

}  // namespace

Result<Targets> duplicateNode(const Editing& editing, const Edit& edit) {
  const Result<Target> original = editing.require(edit.address);
  if (!original) return fail(original.error());
  if (Result<> free = editing.checkNotSpawned(edit.key); !free) return fail(free.error());
  const Result<Clipping> clip = makeClip(editing.view, {&*original, 1});
  if (!clip) return fail(clip.error());
  return insertClip(editing, *clip->document, placeAfter(editing.view, *original), edit.key);
}

Result<Targets> pasteNodes(const Editing& editing, const Edit& edit) {
  const Result<Target> parent = editing.requireParent(edit.parent);
  if (!parent) return fail(parent.error());
  const auto parsed = Document::parse(edit.text, "the pasted text");
  if (!parsed) return fail(parsed.error());
  Document& clip = **parsed;
  if (clip[kFileDef].firstChild == kNoDef) {
    return fail("bad-edit",
                R"(the pasted text has no nodes; it must be a scene, such as {"nodes": {"a": {}}})");
  }
  Result<> result = rewriteMentions(clip, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref && isAbsolute(text)) text = pathFrom(editing.view.document().path(), text);
  });
  for (DefId def = clip.nextBelow(kFileDef); result && def != kNoDef; def = clip.nextBelow(def)) {
    result = editing.check(clip.value(def));
  }
  return result.and_then([&] { return pasteScripts(editing, clip); }).and_then([&] {
    return insertClip(editing, clip, placeAt(editing.view, *parent, edit.index), "");
  });
}

}  // namespace diorama
