/// `duplicate` and `paste`: both put a clip into the file under keys that are free there.
#include <map>

#include "core/paths.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/edits/computed_text.hpp"
#include "edit/edits/destination.hpp"
#include "edit/edits/editing.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/edits/unfold.hpp"

namespace diorama {
namespace {

using NewKeys = std::map<std::string, std::string, std::less<>>;

/// The leading segments of an address are keys of the clip, up to the first instance. A former key in the
/// clip counts too, unless it means a node of `file`, to which a copied reference may well have led.
std::string withNewKeys(const std::string& address, const Document& clip, const Document& file,
                        const NewKeys& keys) {
  std::string result;
  bool inFile = true;
  for (const std::string& segment : split(address, '/')) {
    DefId def = inFile ? clip.find(segment) : kNoDef;
    if (inFile && def == kNoDef && findKeyOrFormer(file, segment) == kNoDef) def = clip.findFormer(segment);
    const auto renamed = def != kNoDef ? keys.find(clip[def].key) : keys.end();
    result += (result.empty() ? "" : "/") + (renamed != keys.end() ? renamed->second : segment);
    inFile = def != kNoDef && !clip[def].fields->instance;
  }
  return result;
}

/// Recognises the nodes of a clip that were cut from this very file. Pasting one is a move, so it takes its
/// key back, and with it the addresses that still name it.
class CutNodes {
 public:
  explicit CutNodes(const Document& document) : document_(document) {}

  bool contains(const Document& clip, DefId def) {
    if (!removed_) {
      removed_.emplace();
      for (DefId id = 1; id < document_.idLimit(); ++id) {
        if (!document_[id].alive) removed_->emplace(document_[id].key, id);
      }
    }
    const auto [first, last] = removed_->equal_range(clip[def].key);
    return std::any_of(first, last, [&](const auto& removed) {
      return withoutAddresses(document_.value(removed.second)) == withoutAddresses(clip.value(def));
    });
  }

 private:
  /// A copy may spell its references and paths in another way.
  static Value withoutAddresses(Value node) {
    visitMentions(node, [](Mention kind, const FieldPath& /*at*/, std::string& text) {
      text = kind == Mention::Ref ? "-" : std::string(fileNameOf(normalPath(text)));
    });
    return node;
  }

  const Document& document_;
  std::optional<std::multimap<std::string_view, DefId>> removed_;
};

/// `rootKey`, when given, is for the first node. `cut` is null unless the clip is pasted.
NewKeys chooseKeys(const Editing& editing, const Document& clip, DefId parent, const std::string& rootKey,
                   CutNodes* cut) {
  NewKeys keys;
  std::set<std::string> chosen{rootKey};
  for (DefId def = clip.nextBelow(kFileDef); def != kNoDef; def = clip.nextBelow(def)) {
    const std::string key(clip[def].key);
    const auto taken = [&](const std::string& wanted) {
      if (chosen.contains(wanted)) return true;
      if (wanted != key) {
        return editing.keyTaken(wanted, parent) || clip.find(wanted) != kNoDef ||
               !clip.nodesNaming(wanted).empty();
      }
      if (editing.view.document().hasBase() && editing.view.resolve(key)) return true;
      if (isKeyKnown(editing.view.document(), key) || !editing.checkNotSpawned(key)) return true;
      return isKeyClaimed(editing, key, parent) && (cut == nullptr || !cut->contains(clip, def));
    };
    const std::string fresh = keys.empty() && !rootKey.empty() ? rootKey : freeKey(key, taken);
    chosen.insert(fresh);
    keys.emplace(key, fresh);
  }
  return keys;
}

Result<Targets> insertClip(const Editing& editing, Document& clip, const Place& place,
                           const std::string& rootKey, CutNodes* cut = nullptr) {
  const NewKeys keys = chooseKeys(editing, clip, place.parent, rootKey, cut);
  Result<> result = rewriteMentions(clip, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind == Mention::Ref) text = withNewKeys(text, clip, editing.view.document(), keys);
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

/// Right after a node; for a part or a node that was moved, after the others under its parent.
Place placeAfter(const FileView& view, Target original) {
  const FileMoves moves = movesOf(view);
  if (const auto moved = moves.find(keyOf(original)); moved != moves.end())
    return view.placeUnder(moved->second);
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

/// A pasted node goes on naming a parameter that has the same name and value here. Any other gives way to its
/// value, so the node looks as it did.
Result<> pasteParameters(const FileView& view, Document& clip) {
  if (clip.file().params.size() == 0) return {};
  // The clip's paths start from the file by now.
  const std::string name = clip.path();
  clip.setPath(view.document().path());
  const std::shared_ptr<const Signature> signature = signatureOf(std::array<const Document*, 1>{&clip});
  clip.setPath(name);

  const ArgumentText there(view, *signature, {}, {});
  const ArgumentText here(view);
  Value shared = Value::Object{};
  for (std::size_t i = 0; i < signature->parameters.size(); ++i) {
    const std::string& parameter = signature->parameters[i].field.name;
    const std::optional<std::size_t> known = here.signature().indexOf(parameter);
    if (known && here.value(*known) == there.value(i)) shared.set(parameter, paramForm(parameter));
  }
  const ArgumentText arguments(view, *signature, shared, {});
  const MentionVisitor asItIs = [](Mention /*kind*/, const FieldPath& /*at*/, std::string& /*text*/) {};
  const ComputedRewrite settle = [&](const ComputedPlace& place) {
    Result<Value> value = arguments.respelt(place, asItIs);
    return value ? std::move(value) : arguments.valueOf(place, asItIs);
  };
  Result<> result;
  for (const DefId def : clip.nodesWith(Traits::kRare)) {
    if (result)
      result = rewriteFields(clip, def, [&](Value& fields) { return rewriteComputed(fields, settle); });
  }
  return result;
}

}  // namespace

Result<Targets> duplicateNode(const Editing& editing, const Edit& edit) {
  const Result<Target> original = editing.require(edit.address);
  if (!original) return fail(original.error());
  if (Result<> free = editing.checkNotSpawned(edit.key); !free) return fail(free.error());
  if (Result<> apart = checkNotRoot(editing.view, *original); !apart) return fail(apart.error());
  const Place place = placeAfter(editing.view, *original);
  if (Result<> made = edit.key.empty() ? Result<>{} : makeWayForKey(editing, edit.key, place.parent); !made) {
    return fail(made.error());
  }
  const Result<Clipping> clip = makeClip(editing.view, {&*original, 1}, editing.world().components());
  if (!clip) return fail(clip.error());
  return versionChange(*clip->document, editing.view.document(), editing.view.library().assets().moves())
      .checkAll(false)
      .and_then([&] { return insertClip(editing, *clip->document, place, edit.key); });
}

Result<Targets> pasteNodes(const Editing& editing, const Edit& edit) {
  const Result<Destination> destination = requireDestination(editing, edit.parent);
  if (!destination) return fail(destination.error());
  const auto parsed = Document::parse(edit.text, "the pasted text");
  if (!parsed) return fail(parsed.error());
  Document& clip = **parsed;
  if (clip[kFileDef].firstChild == kNoDef) {
    return fail("bad-edit",
                R"(the pasted text has no nodes; it must be a scene, such as {"nodes": {"a": {}}})");
  }
  if (clip.root() != kNoDef || !clip.file().variants.empty()) {
    return fail("bad-edit",
                "the pasted text has a root or variant sets, which only a whole file can have; save it as a "
                "file, and add an instance of that");
  }
  Result<> result = rewriteMentions(clip, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref && isAbsolute(text)) text = pathFrom(editing.view.document().path(), text);
  });
  if (result) result = pasteParameters(editing.view, clip);
  VersionChange change =
      versionChange(clip, editing.view.document(), editing.view.library().assets().moves());
  change.rebased = true;
  if (result) result = change.checkAll(false);
  for (DefId def = clip.nextBelow(kFileDef); result && def != kNoDef; def = clip.nextBelow(def)) {
    result = editing.check(clip.value(def), false, clip.file().version);
  }
  return result.and_then([&] { return pasteScripts(editing, clip); }).and_then([&] {
    CutNodes cut(editing.view.document());
    return insertClip(editing, clip, destination->place(editing.view, edit.index), "", &cut);
  });
}

}  // namespace diorama
