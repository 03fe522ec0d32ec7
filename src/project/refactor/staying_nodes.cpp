#include "project/refactor/staying_nodes.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "compose/parameters/binding.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/key_claims.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

class TieSearch {
 public:
  TieSearch(ProjectDraft& draft, const FileView& scene, const World& world)
      : draft_(draft), scene_(scene), text_(scene.document()), world_(world), ties_(text_.idLimit()) {}

  std::vector<NodeTies> run(Scene open) {
    for (DefId def = text_.nextBelow(kFileDef); def != kNoDef; def = text_.nextBelow(def)) inOwnNode(def);
    inParts();
    inGenerated(open);
    for (const DefId def : text_.nodesWith(Traits::kRare)) inText(def);
    inAddresses();
    inScripts();
    inVariants();
    return std::move(ties_);
  }

 private:
  void keep(DefId def, Stay reason) {
    if (def != kNoDef && ties_[def].stay == Stay::No) ties_[def].stay = reason;
  }

  /// The node of the file that this one is, or is a part of; kNoDef for one of a base.
  DefId ownerOf(NodeId node) const {
    const auto found = owners_.find(node.instance());
    return found != owners_.end() ? found->second : kNoDef;
  }

  void inLight(NodeId node) {
    const std::optional<Light> light = world_.light(node);
    const DefId def = light ? ownerOf(node) : kNoDef;
    if (def == kNoDef) return;
    ties_[def].isLit = true;
    if (light->kind == LightKind::Sun) keep(def, Stay::Sun);
  }

  void inOwnNode(DefId def) {
    const NodeId node = ties_[def].node = world_.find(text_[def].key);
    if (!node) return;
    owners_.emplace(node, def);
    const std::shared_ptr<const RareFields>& rare =
        world_.state().stateOf(world_.state().find(node)).fields->rare;
    if (!rare) return;
    inLight(node);
    if (world_.camera(node)) keep(def, Stay::Camera);
    if (!rare->make.isNull()) keep(def, Stay::Generates);
    const auto mayUseChildren = [](const Value::Member& component) {
      return component.first != "Label" && component.first != "Collider";
    };
    ties_[def].needsItsChildren =
        ties_[def].stay != Stay::No || std::ranges::any_of(rare->components.members(), mayUseChildren);
  }

  void inParts() {
    for (const NodeId node : world_.withSource(Source::Light)) inLight(node);
    for (const NodeId node : world_.withSource(Source::Make)) keep(ownerOf(node), Stay::Generates);
    for (const char* type : {"Character", "Body", "Joint", "FollowPath"}) {
      for (const NodeId node : world_.withComponent(type)) keep(ownerOf(node), Stay::Travels);
    }
    for (const NodeId node : world_.withComponent("Text")) {
      if (!world_.definition(node)["components"]["Text"]["anchor"].asString().empty())
        keep(ownerOf(node), Stay::OnScreen);
    }
  }

  void inGenerated(Scene open) {
    const World& game = open.world();
    const WorldState& state = game.state();
    for (SlotIndex slot = 1; slot < state.slotLimit(); ++slot) {
      const NodeId node = state.isNode(slot) ? state.id({slot}) : NodeId{};
      if (!node || game.origin(node) != Origin::Generated || game.scene(node) != open.id()) continue;
      const NodeId host = game.parent(node).instance();
      if (game.origin(host) == Origin::File) keep(text_.find(game.name(host)), Stay::Generates);
    }
  }

  void inText(DefId def) {
    const Value own = text_.value(def);
    if (holdsComputed(own)) {
      const Signature& signature = *scene_.library().standard(scene_.file()).arguments->signature;
      // A variant of this scene may declare a parameter that the scene lacks.
      bool namesParameter = !parametersNamedBy(own, signature).empty();
      walkForms(own, nullptr,
                [&](const Value& form) { namesParameter = namesParameter || isParamForm(form); });
      if (namesParameter) keep(def, Stay::Formula);
      ties_[def].isPlacedElsewhere = holdsComputed(own["position"]);
    }
    const std::shared_ptr<const InstanceFields>& instance = text_.fields(def)->instance;
    if (!instance || instance->streamed) return;
    for (const Override& override : instance->overrides) {
      if ((override.fields->set & Fields::kParent) != 0) keep(def, Stay::OtherParent);
      if (!mayHoldRefs(*override.fields)) continue;
      // The reference may have to be written again outside the cell, where it would beat a later override.
      const Target part = scene_.forOverrides().resolve(std::string(text_[def].key) + "/" + override.address);
      if (part && scene_.overridesOf(part).size() > 1) keep(def, Stay::SeveralOverrides);
    }
  }

  /// The bits of Fields::set of the overrides that a node holds, by their addresses from the top level.
  static std::unordered_map<std::string, unsigned> overriddenFields(const Document& document, DefId def) {
    std::unordered_map<std::string, unsigned> bits;
    const std::string prefix = def == kFileDef ? "" : std::string(document[def].key) + "/";
    for (const Override& override :
         def == kFileDef ? document.file().choiceOverrides : document.fields(def)->instance->overrides)
      bits[prefix + override.address] |= override.fields->set;
    return bits;
  }

  void inAddresses() {
    std::map<std::pair<const SourceFile*, DefId>, std::unordered_map<std::string, unsigned>> overrides;
    forEachUseInto(draft_, scene_.file(),
                   [&](const FileView& user, const AddressUse& use, const SeenFrom& seen) {
                     const DefId def = seen.target.def;
                     if (def == kFileDef) return;
                     NodeTies& ties = ties_[def];
                     if (!use.isOverride) {
                       if (use.at.back() == "parent") keep(def, Stay::OtherParent);
                       if (isRouteReference(use)) keep(def, Stay::Route);
                       if (std::ranges::count(use.at, "Joint") > 0) keep(def, Stay::Travels);
                       ties.needsItsChildren =
                           ties.needsItsChildren || (!isPart(seen.target) && use.at.back() == "$ref");
                       return;
                     }
                     if (&user.file() == &scene_.file()) keep(def, Stay::Choice);
                     const auto [known, isNew] = overrides.try_emplace({&user.file(), use.def});
                     if (isNew) known->second = overriddenFields(user.document(), use.def);
                     const unsigned bits = known->second[use.address];
                     if ((bits & Fields::kParent) != 0) keep(def, Stay::OtherParent);
                     if (isPart(seen.target)) return;
                     ties.isOverridden = true;
                     ties.isPlacedElsewhere = ties.isPlacedElsewhere || (bits & Fields::kPosition) != 0;
                   });
  }

  void inScripts() {
    for (const ScriptString& literal : scriptStrings(draft_)) {
      for (const std::string& key : split(literal.text, '/')) {
        const DefId def = key.empty() ? kNoDef : findKeyOrFormer(text_, key);
        keep(def, Stay::NamedByScript);
        if (def != kNoDef) ties_[def].needsItsChildren = true;
      }
    }
  }

  /// The references of a base are looked up from its variant, and no rewriting can say that.
  void inVariants() {
    for (SourceFile* user : draft_.usersOf(scene_.file())) {
      if (!isVariantOf(draft_.library(), *user, scene_.file())) continue;
      const Document& variant = *user->document;
      for (DefId def = variant.nextBelow(kFileDef); def != kNoDef; def = variant.nextBelow(def))
        keep(text_.find(variant[def].key), Stay::SharedKey);
    }
    if (!text_.hasBase()) return;
    for (DefId def = text_.nextBelow(kFileDef); def != kNoDef; def = text_.nextBelow(def)) {
      if (!baseReferencesTo(scene_, std::string(text_[def].key)).empty()) keep(def, Stay::SharedKey);
    }
  }

  ProjectDraft& draft_;
  const FileView& scene_;
  const Document& text_;
  const World& world_;
  std::vector<NodeTies> ties_;
  std::unordered_map<NodeId, DefId> owners_;
};

}  // namespace

std::string_view explanationOf(Stay reason) {
  switch (reason) {
    case Stay::No:
      break;
    case Stay::Camera:
      return "a camera in a cell cannot give the scene its view";
    case Stay::Sun:
      return "a sun lights the whole world";
    case Stay::Travels:
      return "a body, a character, a joint or what follows a path must not vanish on its way";
    case Stay::Route:
      return "a route must be there while something follows it";
    case Stay::OnScreen:
      return "a text on the screen has no place in the world";
    case Stay::Generates:
      return "what a factory or a generator makes may depend on its address";
    case Stay::Formula:
      return "a cell does not see the scene's parameters";
    case Stay::Choice:
      return "a choice of a variant set adds or changes such a node";
    case Stay::OtherParent:
      return "a `parent` override would keep the cell loaded for ever";
    case Stay::NamedByScript:
      return "a script holds the key, and would not find the node in a cell";
    case Stay::SharedKey:
      return "a variant or a base has or seeks the same key";
    case Stay::SeveralOverrides:
      return "a part with a reference has several overrides; write them as one";
    case Stay::Large:
      return "a cell is too small for such a node";
    case Stay::PlacedElsewhere:
      return "a formula or another scene gives the position";
    case Stay::Invisible:
      return "components and tags on a node that shows nothing may serve the whole game";
    case Stay::Unplaced:
      return "the base has the parent of such a node";
  }
  return "";
}

std::vector<NodeTies> findTies(ProjectDraft& draft, const FileView& scene, const World& world, Scene open) {
  return TieSearch(draft, scene, world).run(open);
}

}  // namespace diorama
