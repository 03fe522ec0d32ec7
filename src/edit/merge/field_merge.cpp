#include "edit/merge/field_merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <unordered_map>

#include "document/storage/document_text.hpp"
#include "edit/merge/comments.hpp"
#include "edit/merge/versions.hpp"
#include "edit/merge/written_member.hpp"

namespace diorama::merging {
namespace {

using WrittenMembers = BySide<WrittenMember>;
using Values = BySide<std::optional<Value>>;

/// Fields of which a node has one at most.
constexpr std::array<std::string_view, 2> kRotationFields{"eulerAngles", "rotation"};
constexpr std::array<std::string_view, 1> kEnvironmentField{"env"};

const std::string& keyOf(const WrittenMembers& pieces) {
  return pieces[pieces[kHost].present() ? kHost : pieces[kGuest].present() ? kGuest : kBase].key();
}

/// The members of the three objects, paired by key: the host's in its order, then the guest's.
std::vector<WrittenMembers> pairMembers(const WrittenMembers& objects) {
  std::vector<WrittenMembers> rows;
  std::unordered_map<std::string, std::size_t> rowOf;
  for (const Side side : {kHost, kGuest, kBase}) {
    for (WrittenMember& member : objects[side].members()) {
      const auto [row, added] = rowOf.try_emplace(member.key(), rows.size());
      if (added) rows.emplace_back();
      rows[row->second][side] = std::move(member);
    }
  }
  return rows;
}

class FieldMerger {
 public:
  /// With `wholeSources`, values whose parts depend on each other are not mixed from the two sides.
  FieldMerger(Merge& merge, FieldSplices& fields, std::string address, bool guestAlike, bool wholeSources)
      : merge_(merge),
        fields_(fields),
        address_(std::move(address)),
        guestAlike_(guestAlike),
        wholeSources_(wholeSources) {}

  Result<> run(const WrittenMembers& node, Role role) {
    member(node, role);
    return std::move(outcome_);
  }

 private:
  void member(const WrittenMembers& pieces, Role role) {
    if (pieces[kGuest].text() != pieces[kBase].text()) value(pieces, role);
    commentsOutside(pieces);
  }

  void commentsOutside(const WrittenMembers& pieces) {
    if (!pieces[kGuest].present()) return;
    comments(pieces, TriviaPlace::Above);
    comments(pieces, TriviaPlace::After);
    keepComments(pieces[kBase].keyText(), pieces[kGuest].keyText());
  }

  void value(const WrittenMembers& pieces, Role role) {
    const bool holdsMap = std::ranges::any_of(pieces, &WrittenMember::holdsMap);
    if (!holdsMap && guestAlike_ && pieces[kHost].text() == pieces[kBase].text()) return take(pieces);
    const auto opens = [&](Side side) {
      if (!pieces[side].present()) return side == kBase || !hasMeaningWhenEmpty(role) || holdsMap;
      return mayBeForm(role) && !holdsMap ? pieces[side].hasFields() : pieces[side].text().starts_with('{');
    };
    const bool oneSided = !pieces[kBase].present() && !pieces[kHost].present() && !holdsMap;
    if (opens(kBase) && opens(kHost) && opens(kGuest) && !oneSided) return object(pieces, role);
    const Values values{pieces[kBase].value(), pieces[kHost].value(), pieces[kGuest].value()};
    const bool bothChanged = values[kHost] != values[kBase] && values[kGuest] != values[kBase];
    if (bothChanged && isSet(values)) return mergeSet(values);
    if (guestWins(values)) {
      take(pieces);
      keepComments(pieces[kBase].text(), pieces[kHost].text());
    } else {
      keepComments(pieces[kBase].text(), pieces[kGuest].text());
    }
  }

  /// Three-way, and a conflict is listed.
  bool guestWins(const Values& values) {
    if (values[kGuest] == values[kBase] || values[kGuest] == values[kHost]) return false;
    if (values[kHost] == values[kBase]) return true;
    std::string cause = "set two ways";
    for (const Side side : {kHost, kGuest}) {
      if (!values[side])
        cause = fmt::format("{} dropped it, and {} changed it", merge_.nameOf(side),
                            merge_.nameOf(opposite(side)));
    }
    auto [address, field] = nameField(address_, path_);
    merge_.conflict(Conflict::Kind::Field, std::move(address), std::move(field), std::move(cause), values);
    return merge_.winner == kGuest;
  }

  void take(const WrittenMembers& pieces) {
    const WrittenMember& guest = pieces[kGuest];
    if (!guest.present()) return fields_.unset(path_, path_.size() - 1);
    check(guestAlike_ ? fields_.setText(path_, guest.text(), guest.margin())
                      : fields_.set(path_, *guest.value()));
    if (!guestAlike_) keepComments(pieces[kBase].text(), guest.text());
  }

  /// New comments inside a text that is not taken as it stands go above the field.
  void keepComments(std::string_view base, std::string_view side) {
    const std::string old = commentLines(base);
    const std::string now = commentLines(side);
    if (old == now) return;
    fields_.editTrivia(path_, TriviaPlace::Above, [&](std::string_view current, const std::string& margin) {
      return mergeCommentLines({old, current, old + now}, margin, textStyle());
    });
  }

  /// Whether it is a list whose items each stand alone: former names, a parameter's `choices`, or the project
  /// file's `plugins`.
  bool isSet(const Values& values) const {
    const bool inDeclaration =
        path_.size() == 3 && path_[0] == "params" && (path_[2] == "was" || path_[2] == "choices");
    const bool inChoice = path_.size() == 4 && path_[0] == "variants" && path_[3] == kFormerChoicesKey;
    return (path_ == FieldPath{address_ == "/" ? "plugins" : "was"} ||
            (address_ == "/" && version() > 1 && (inDeclaration || inChoice))) &&
           std::ranges::all_of(values, [](const auto& list) { return !list || list->isArray(); });
  }

  void mergeSet(const Values& values) {
    const BySide<Value> lists{values[kBase].value_or(Value()), values[kHost].value_or(Value()),
                              values[kGuest].value_or(Value())};
    const auto listed = [&](Side side, const Value& key) {
      return std::ranges::count(lists[side].items(), key) > 0;
    };
    Value::Array keys = lists[kHost].items();
    std::erase_if(keys, [&](const Value& key) { return listed(kBase, key) && !listed(kGuest, key); });
    for (const Value& key : lists[kGuest].items()) {
      if (!listed(kBase, key) && !listed(kHost, key)) keys.push_back(key);
    }
    keys.empty() ? fields_.unset(path_, path_.size() - 1) : check(fields_.set(path_, keys));
  }

  void object(const WrittenMembers& pieces, Role role) {
    std::vector<WrittenMembers> rows = pairMembers(pieces);
    if (role == Role::Node || role == Role::Override) {
      alternatives(rows, kRotationFields, false);
      alternatives(rows, rivalSources(rows, pieces, role), wholeSources_);
    }
    if (role == Role::Choice && pieces[kGuest].present() && !fields_.has(path_))
      check(fields_.set(path_, Value::Object{}));
    if (role == Role::File) alternatives(rows, kEnvironmentField, wholeSources_);
    for (const WrittenMembers& row : rows) {
      path_.push_back(keyOf(row));
      member(row, roleOfMember(role, path_.back(), version()));
      path_.pop_back();
    }
    if (pieces[kGuest].present()) {
      comments(pieces, TriviaPlace::Opening);
      comments(pieces, TriviaPlace::Closing);
    }
    const auto wroteEmpty = [&](Side side) {
      return pieces[side].present() && pieces[side].members().empty();
    };
    if (!hasMeaningWhenEmpty(role) && !path_.empty() && fields_.isEmptyObject(path_) &&
        !(wroteEmpty(kHost) && pieces[kGuest].present()) && !wroteEmpty(kGuest)) {
      fields_.unset(path_, path_.size() - 1);
    }
  }

  /// The sources that exclude each other. A `prefab` that all versions have is none of them: a `mesh` beside
  /// it gives values to its root. Nor is a swap in an override.
  std::vector<std::string_view> rivalSources(const std::vector<WrittenMembers>& rows,
                                             const WrittenMembers& pieces, Role role) const {
    std::vector<std::string_view> names(sourceFieldNames().begin(), sourceFieldNames().end());
    const auto isKeptPrefab = [&](const WrittenMembers& row) {
      return keyOf(row) == "prefab" && std::ranges::all_of(kSides, [&](Side side) {
               return row[side].present() == pieces[side].present();
             });
    };
    if (role == Role::Override ? !wholeSources_ : std::ranges::any_of(rows, isKeptPrefab))
      std::erase(names, "prefab");
    if (role == Role::Override && !wholeSources_) std::erase(names, "model");
    return names;
  }

  /// Where the sides use different ones of these fields, they count as one, and are taken out of `rows`.
  void alternatives(std::vector<WrittenMembers>& rows, std::span<const std::string_view> names, bool always) {
    const auto among = [&](const WrittenMembers& row) { return std::ranges::count(names, keyOf(row)) > 0; };
    std::vector<WrittenMembers> group;
    std::ranges::copy_if(rows, std::back_inserter(group), among);
    if (group.size() < (always ? 1U : 2U)) return;
    std::erase_if(rows, among);
    Values values;
    for (const WrittenMembers& row : group) {
      for (const Side side : {kBase, kHost, kGuest}) {
        if (!row[side].present()) continue;
        Value fields = values[side].value_or(Value());
        fields.set(row[side].key(), *row[side].value());
        values[side] = std::move(fields);
      }
    }
    path_.push_back(keyOf(group[0]));
    if (guestWins(values)) {
      // The new field comes in before the old one goes, so that it takes that one's layout.
      std::ranges::reverse(group);
      for (const WrittenMembers& row : group) {
        path_.back() = keyOf(row);
        take(row);
        commentsOutside(row);
      }
    }
    path_.pop_back();
  }

  void comments(const WrittenMembers& pieces, TriviaPlace where) {
    const std::string_view base = pieces[kBase].trivia(where);
    const std::string_view guest = pieces[kGuest].trivia(where);
    if (sameComments(base, guest)) return;
    const bool lines = where == TriviaPlace::Above || where == TriviaPlace::Closing ||
                       (where == TriviaPlace::After && path_.empty() && address_ == "/");
    fields_.editTrivia(path_, where, [&](std::string_view current, const std::string& margin) {
      return lines ? mergeCommentLines({base, current, guest}, margin, textStyle())
                   : mergeTrailingComments({base, current, guest});
    });
  }

  int version() const { return merge_[kHost].file().version; }
  const TextStyle& textStyle() const { return merge_[kHost].state().textStyle; }

  void check(Result<> result) {
    if (outcome_) outcome_ = std::move(result);
  }

  Merge& merge_;
  FieldSplices& fields_;
  std::string address_;
  bool guestAlike_;
  bool wholeSources_;
  FieldPath path_;
  Result<> outcome_;
};

}  // namespace

Result<> mergeFields(Merge& merge, DefId id, const BySide<const Entry*>& entries, bool guestAlike) {
  const WrittenMembers pieces{entries[kBase] != nullptr ? WrittenMember(*entries[kBase]) : WrittenMember(),
                              WrittenMember(*entries[kHost]), WrittenMember(*entries[kGuest])};
  const std::size_t conflicts = merge.conflicts.size();
  const auto attempt = [&](bool wholeSources) {
    merge.conflicts.resize(conflicts);
    return merge[kHost].editFields(id, [&](FieldSplices& fields) {
      return FieldMerger(merge, fields, addressOf(merge[kHost], id), guestAlike, wholeSources)
          .run(pieces, id == kFileDef ? Role::File : Role::Node);
    });
  };
  // Two changes that are each valid may not be together: a plane's kind, and a box's size.
  return attempt(false) ? Result<>() : attempt(true);
}

}  // namespace diorama::merging
