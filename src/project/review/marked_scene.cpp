// Markers know nothing of nodes, so what a set of them means is found by taking its other side and comparing.
#include <algorithm>
#include <diorama/review.hpp>
#include <string_view>
#include <utility>

#include "document/keyed/keyed.hpp"
#include "project/review/marked_text.hpp"

namespace diorama {
namespace {

using MarkedHunks = MarkedText::Hunks;
using Differences = std::vector<Difference>;

/// Whether one name is the other, or leads on from it after a separator.
bool namesNest(std::string_view a, std::string_view b, char separator) {
  if (a.size() > b.size()) std::swap(a, b);
  return b.starts_with(a) && (a.size() == b.size() || b[a.size()] == separator);
}

bool namesNodeOf(const Difference& difference, const std::string& address) {
  return difference.address == address ||
         (difference.kind == Difference::Kind::Renamed && difference.before == Value(address));
}

/// Whether `found` is about the thing that the sides disagree on in `disputed`.
bool bearsOn(const Difference& found, const Difference& disputed) {
  using Kind = Difference::Kind;
  if (disputed.kind == Kind::Changed) {
    if (found.kind == Kind::Removed) return namesNest(found.address, disputed.address, '/');
    return found.kind == Kind::Changed && found.address == disputed.address &&
           (found.field.empty() || disputed.field.empty() || namesNest(found.field, disputed.field, '.'));
  }
  if (found.kind == Kind::Changed || (found.kind == Kind::Reordered && disputed.kind != Kind::Reordered))
    return false;
  return namesNodeOf(found, disputed.address) || namesNodeOf(disputed, found.address);
}

bool holdsReferenceTo(const Value& value, const std::string& key) {
  if (value["$ref"].isString()) return namesNest(value["$ref"].asString(), key, '/');
  return std::ranges::any_of(value.items(), [&](const Value& item) { return holdsReferenceTo(item, key); }) ||
         std::ranges::any_of(value.members(), [&](const Value::Member& member) {
           return holdsReferenceTo(member.second, key);
         });
}

/// Whether one of `users` refers to a node that, by `nodes`, only one side has.
bool refersToDisputedNode(const Differences& users, const Differences& nodes) {
  return std::ranges::any_of(nodes, [&](const Difference& node) {
    return (node.kind == Difference::Kind::Added || node.kind == Difference::Kind::Removed) &&
           std::ranges::any_of(users, [&](const Difference& user) {
             return (user.before && holdsReferenceTo(*user.before, node.address)) ||
                    (user.after && holdsReferenceTo(*user.after, node.address));
           });
  });
}

/// Sorts the hunks into the smallest groups that can each take either side by themselves.
class HunkGrouping {
 public:
  struct Group {
    MarkedHunks hunks;
    Differences differences;
  };

  HunkGrouping(const MarkedText& text, const std::string& path, const Differences& whole)
      : text_(text), path_(path), ours_(text.with({})), whole_(whole) {}

  std::vector<Group> groups() && {
    MarkedHunks loose;
    for (const std::size_t hunk : text_.all()) {
      if (!addGroup({hunk})) loose.insert(hunk);
    }
    // A node that each side put in another place has a hunk in each.
    constexpr std::size_t kMostToPair = 24;
    for (const std::size_t hunk : loose.size() <= kMostToPair ? loose : MarkedHunks{}) {
      if (!loose.contains(hunk)) continue;
      const auto partner = std::find_if(loose.upper_bound(hunk), loose.end(),
                                        [&](std::size_t other) { return addGroup({hunk, other}); });
      if (partner == loose.end() && !extendGroup({hunk})) continue;
      if (partner != loose.end()) loose.erase(partner);
      loose.erase(hunk);
    }
    if (!loose.empty() && !addGroup(loose) && !extendGroup(loose)) return {{text_.all(), whole_}};
    joinReferences();
    std::ranges::sort(groups_, {}, [](const Group& group) { return *group.hunks.begin(); });
    return std::move(groups_);
  }

 private:
  /// What their side of just these hunks changes; nothing if that does not parse, or makes a change that
  /// neither side made.
  std::optional<Differences> standingAlone(const MarkedHunks& hunks) const {
    Result<Differences> found = diffScenes({ours_, path_}, {text_.with(hunks), path_});
    const auto isTheirs = [&](const Difference& part) {
      return part.kind == Difference::Kind::Reordered ||
             std::ranges::any_of(whole_, [&](const Difference& each) {
               return each.kind == part.kind && each.address == part.address && each.field == part.field &&
                      each.after == part.after;
             });
    };
    if (!found || !std::ranges::all_of(*found, isTheirs)) return std::nullopt;
    return std::move(*found);
  }

  bool addGroup(const MarkedHunks& hunks) {
    std::optional<Differences> found = standingAlone(hunks);
    if (found) groups_.push_back({hunks, std::move(*found)});
    return found.has_value();
  }

  bool extendGroup(const MarkedHunks& hunks) {
    for (Group& group : groups_) {
      MarkedHunks both = group.hunks;
      both.insert(hunks.begin(), hunks.end());
      if (std::optional<Differences> found = standingAlone(both)) {
        group = {std::move(both), std::move(*found)};
        return true;
      }
    }
    return false;
  }

  /// A reference must not be kept while its node goes.
  void joinReferences() {
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      for (std::size_t j = i + 1; j < groups_.size(); ++j) {
        Differences& first = groups_[i].differences;
        const Differences& second = groups_[j].differences;
        if (!refersToDisputedNode(first, second) && !refersToDisputedNode(second, first)) continue;
        first.insert(first.end(), second.begin(), second.end());
        groups_[i].hunks.merge(groups_[j].hunks);
        groups_.erase(groups_.begin() + static_cast<std::ptrdiff_t>(j));
        j = i;
      }
    }
  }

  const MarkedText& text_;
  const std::string& path_;
  std::string ours_;
  const Differences& whole_;
  std::vector<Group> groups_;
};

/// For a hunk that changes no node, only its text can tell.
bool showsTheirText(const std::string& text, const MarkedText::Hunk& hunk) {
  const auto holds = [&](const std::string& lines) { return text.find(lines) != std::string::npos; };
  return holds(hunk.theirs) && (!holds(hunk.ours) || hunk.theirs.size() > hunk.ours.size());
}

/// Whether `edit` gives a new key to a node that only one side has.
bool renamesDisputedNode(const Difference& edit, const Difference& disputed) {
  using Kind = Difference::Kind;
  return (disputed.kind == Kind::Added || disputed.kind == Kind::Removed) && edit.kind == Kind::Renamed &&
         edit.before == Value(disputed.address);
}

/// Whether `edit` has left the disputed field without its node, or in a space that neither side wrote it for.
bool displacesField(const Difference& edit, const Difference& disputed) {
  using Kind = Difference::Kind;
  if (disputed.kind != Kind::Changed) return false;
  if (edit.kind == Kind::Removed) return namesNest(edit.address, disputed.address, '/');
  if (edit.kind == Kind::Renamed)
    return namesNest(edit.before.value_or(Value()).asString(), disputed.address, '/');
  const auto isDisputed = [&](std::string_view field) { return namesNest(field, disputed.field, '.'); };
  return edit.kind == Kind::Moved && edit.address == disputed.address &&
         (isDisputed("position") || isDisputed("rotation") || isDisputed("scale"));
}

/// Fails if a disputed node is, in `text`, where neither side has it.
Result<> checkNotDisplaced(const MarkedScene& marked, std::size_t conflict, const SceneVersion& text) {
  const Result<Differences> fromOurs = diffScenes({marked.text(MarkedScene::Side::Ours), text.name}, text);
  const Result<Differences> fromTheirs =
      diffScenes({marked.text(MarkedScene::Side::Theirs), text.name}, text);
  if (!fromOurs || !fromTheirs) return fail(fromOurs ? fromTheirs.error() : fromOurs.error());
  for (const Difference& disputed : marked.conflicts()[conflict]) {
    const auto displaces = [&](const Difference& edit) { return displacesField(edit, disputed); };
    const auto renames = [&](const Difference& edit) { return renamesDisputedNode(edit, disputed); };
    if ((std::ranges::any_of(*fromOurs, displaces) && std::ranges::any_of(*fromTheirs, displaces)) ||
        std::ranges::any_of(*fromOurs, renames) || std::ranges::any_of(*fromTheirs, renames)) {
      return fail("conflict",
                  disputed.address +
                      " has been renamed, removed or given another parent since the merge; undo that to "
                      "take a side, or settle it as it is",
                  {text.name});
    }
  }
  return {};
}

}  // namespace

struct MarkedScene::State {
  std::string path;
  MarkedText text;
  /// These two have an entry for each conflict.
  std::vector<MarkedHunks> hunks{};
  std::vector<Differences> differences{};
};

MarkedScene::MarkedScene(std::shared_ptr<const State> state) : state_(std::move(state)) {}

std::optional<std::string> MarkedScene::sideOf(std::string bytes, Side side) {
  const std::optional<MarkedText> text = MarkedText::split(std::move(bytes));
  if (!text) return std::nullopt;
  return text->with(side == Side::Ours ? MarkedHunks{} : text->all());
}

Result<MarkedScene> MarkedScene::parse(std::string bytes, const std::string& path) {
  std::optional<MarkedText> text = MarkedText::split(std::move(bytes));
  if (!text) return fail("conflict", "this file has no conflict markers, or they do not pair up", {path});
  if (isKeyedText(text->with({})))
    return fail("conflict", "this is a keyed asset; settle its conflicts with `diorama settle`", {path});
  const Result<Differences> whole = diffScenes({text->with({}), path}, {text->with(text->all()), path});
  if (!whole) return fail(whole.error());
  text->refine();
  State state{path, std::move(*text)};
  for (HunkGrouping::Group& group : HunkGrouping(state.text, path, *whole).groups()) {
    state.hunks.push_back(std::move(group.hunks));
    state.differences.push_back(std::move(group.differences));
  }
  return MarkedScene(std::make_shared<const State>(std::move(state)));
}

std::string MarkedScene::text(Side side) const {
  return state_->text.with(side == Side::Ours ? MarkedHunks{} : state_->text.all());
}

const std::vector<std::vector<Difference>>& MarkedScene::conflicts() const { return state_->differences; }

Result<std::vector<std::optional<MarkedScene::Side>>> MarkedScene::sidesIn(const std::string& text) const {
  const Result<Differences> fromOurs =
      diffScenes({this->text(Side::Ours), state_->path}, {text, state_->path});
  const Result<Differences> fromTheirs =
      diffScenes({this->text(Side::Theirs), state_->path}, {text, state_->path});
  if (!fromOurs || !fromTheirs) return fail(fromOurs ? fromTheirs.error() : fromOurs.error());
  const std::string decoded = decodeText(text, {}).value_or(DecodedText{}).text;
  std::vector<std::optional<Side>> sides;
  for (std::size_t i = 0; i < conflicts().size(); ++i) {
    const auto departs = [&](const Differences& found) {
      return std::ranges::find_first_of(found, conflicts()[i], bearsOn) != found.end();
    };
    const auto renames = [&](const Differences& found) {
      return std::ranges::find_first_of(found, conflicts()[i], renamesDisputedNode) != found.end();
    };
    if (conflicts()[i].empty()) {
      const bool theirs = showsTheirText(decoded, state_->text.hunks[*state_->hunks[i].begin()]);
      sides.emplace_back(theirs ? Side::Theirs : Side::Ours);
    } else if (departs(*fromOurs) == departs(*fromTheirs) || renames(*fromOurs) || renames(*fromTheirs)) {
      sides.emplace_back();
    } else {
      sides.emplace_back(departs(*fromOurs) ? Side::Theirs : Side::Ours);
    }
  }
  return sides;
}

Result<std::string> MarkedScene::take(const std::string& text, std::size_t conflict, Side side) const {
  if (conflict >= conflicts().size()) return fail("bad-value", "there is no such conflict", {state_->path});
  const auto sides = sidesIn(text);
  if (!sides) return fail(sides.error());
  if ((*sides)[conflict] == side) return text;
  const MarkedHunks& own = state_->hunks[conflict];
  MarkedHunks others;
  for (std::size_t i = 0; i < sides->size(); ++i) {
    if (i != conflict && (*sides)[i] == Side::Theirs)
      others.insert(state_->hunks[i].begin(), state_->hunks[i].end());
  }
  const auto version = [&](MarkedHunks theirs, bool wanted) {
    if (wanted == (side == Side::Theirs)) theirs.insert(own.begin(), own.end());
    return state_->text.with(theirs);
  };
  // A text that has no other edits gets the side's own bytes, unless two neighbours disagree about a comma.
  if (text == version(others, false)) {
    std::string exact = version(others, true);
    if (diffScenes({}, {exact, state_->path})) return exact;
  }
  const std::string& path = state_->path;
  if (const Result<> inPlace = checkNotDisplaced(*this, conflict, {text, path}); !inPlace)
    return fail(inPlace.error());
  Result<MergedScene> merged = mergeScenes({version({}, false), path}, {text, path},
                                           {version({}, true), path}, OnConflict::TakeTheirs);
  if (!merged) return fail(merged.error());
  const auto lost = std::ranges::find(merged->conflicts, Conflict::Kind::Removed, &Conflict::kind);
  if (lost == merged->conflicts.end()) return std::move(merged->bytes);
  return fail("conflict",
              "that side would lose your edits to " + lost->address +
                  "; undo them, delete the node yourself, or settle it as it is",
              {path});
}

}  // namespace diorama
