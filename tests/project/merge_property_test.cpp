// Two branches get random edits. A clean merge must equal one set of edits followed by the other.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <diorama/merge.hpp>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include "core/scanner.hpp"
#include "document/document.hpp"
#include "support/program.hpp"
#include "support/untidy.hpp"

namespace diorama::test {
namespace {

/// Edits name nodes by a number in `tags`, so that they can be repeated after the other side's renames.
struct BranchEdit {
  enum class Kind : std::uint8_t { Set, Unset, Add, Remove, Move, Rename, Refer, Comment };
  Kind kind;
  std::string node;
  /// A parent ("" for the top) or a target.
  std::string other;
  /// The sibling to go before, or "".
  std::string next;
  std::string key;
  FieldPath path;
  int number;
  /// The part of the parent that takes the node, or "".
  std::string part{};
};

class Branch {
 public:
  explicit Branch(const std::string& text) : document(must(Document::parse(text, "branch"))) {}

  std::vector<DefId> nodes() const {
    std::vector<DefId> ids;
    for (DefId id = document->nextBelow(kFileDef); id != kNoDef; id = document->nextBelow(id))
      ids.push_back(id);
    return ids;
  }
  std::string tagOf(DefId id) const {
    return id == kFileDef || id == kNoDef ? "" : (*document)[id].fields->rare->tags[0];
  }
  std::string partAbove(DefId id) const {
    const Definition& node = (*document)[id];
    return node.holder < 0 ? "" : document->overrideAddress(node.parent, node.holder);
  }
  DefId tagged(const std::string& tag) const {
    for (const DefId id : nodes()) {
      if (tagOf(id) == tag) return id;
    }
    return tag.empty() ? kFileDef : kNoDef;
  }

  /// False when the edit cannot be made.
  bool apply(const BranchEdit& edit) {
    using Kind = BranchEdit::Kind;
    const DefId id = tagged(edit.node);
    const DefId other = tagged(edit.other);
    if (other == kNoDef || (id == kNoDef && edit.kind != Kind::Add)) return false;
    const DefId next = tagged(edit.next);
    Place place{other, other == kFileDef ? "" : edit.part};
    if (next != kNoDef && next != kFileDef && (*document)[next].parent == other)
      place = {other, partAbove(next), next};
    switch (edit.kind) {
      case Kind::Set:
        return document->set(id, edit.path, edit.number).has_value();
      case Kind::Unset:
        return document->unset(id, edit.path).has_value();
      case Kind::Add:
        return document
            ->insert(place, edit.key,
                     Value::Object{{"prefab", "p"}, {"tags", Value::Array{Value(edit.node)}}})
            .has_value();
      case Kind::Remove:
        return document->remove(id).has_value();
      case Kind::Move:
        return document->move(id, place).has_value();
      case Kind::Rename:
        return rename(id, edit.key);
      case Kind::Refer:
        return other != kFileDef && document->set(id, {"components", "Aim", "at"},
                                                  Value::Object{{"$ref", (*document)[other].key}});
      case Kind::Comment:
        return comment(id, edit);
    }
    return false;
  }

  /// Each node's key, parent and fields, without the order of siblings or `was`.
  std::map<std::string, Value> content() const {
    std::map<std::string, Value> content;
    for (const DefId id : nodes()) {
      Value fields = document->value(id);
      fields.erase("was");
      fields.set("parent", tagOf((*document)[id].parent) + partAbove(id));
      content[std::string((*document)[id].key)] = fields;
    }
    return content;
  }

  std::unique_ptr<Document> document;

 private:
  /// Above the node, before its value, or just inside that.
  bool comment(DefId id, const BranchEdit& edit) {
    std::string text = document->bytes();
    const std::string key = Value((*document)[id].key).text();
    std::size_t at = text.find(key);
    while (Scanner(text, at + key.size()).peek() != ':') at = text.find(key, at + 1);
    Scanner scanner(text, at + key.size());
    if (edit.number % 3 > 0 && scanner.take(':') && (edit.number % 3 == 1 || scanner.take('{')))
      at = scanner.offset();
    text.insert(at, edit.number % 2 == 0 ? fmt::format("/* by {}. */ ", edit.key)
                                         : fmt::format("// by {}.\n", edit.key));
    return document->assign(text).has_value();
  }

  bool rename(DefId id, const std::string& key) {
    const std::string old((*document)[id].key);
    if (!document->rename(id, key)) return false;
    Value was = document->value(id)["was"];
    was.push(old);
    must(document->set(id, {"was"}, was));
    for (const DefId user : nodes()) {
      if (document->value(user)["components"]["Aim"]["at"]["$ref"].asString() == old)
        must(document->set(user, {"components", "Aim", "at", "$ref"}, key));
    }
    return true;
  }
};

std::vector<BranchEdit> editAtRandom(Branch& branch, std::mt19937& random, const std::string& side,
                                     unsigned count) {
  using Kind = BranchEdit::Kind;
  static constexpr std::array kKinds{Kind::Set,   Kind::Set,    Kind::Set,   Kind::Set,
                                     Kind::Unset, Kind::Add,    Kind::Add,   Kind::Remove,
                                     Kind::Move,  Kind::Rename, Kind::Refer, Kind::Comment};
  static const std::vector<FieldPath> kPaths{{"scale"},
                                             {"overrides", "arm", "scale"},
                                             {"overrides", "arm", "material", "opacity"},
                                             {"components", "Aim", "speed"}};
  std::vector<BranchEdit> edits;
  for (unsigned i = 0; i < count; ++i) {
    const std::vector<DefId> ids = branch.nodes();
    const auto any = [&] { return ids.empty() ? kFileDef : ids[random() % ids.size()]; };
    const DefId neighbour = any();
    const bool before = !ids.empty() && random() % 2 == 0;
    BranchEdit edit{kKinds[random() % kKinds.size()],
                    branch.tagOf(any()),
                    "",
                    "",
                    fmt::format("{}{}", side, i),
                    kPaths[random() % kPaths.size()],
                    0};
    if (side == "base" && random() % 3 != 0) edit.kind = Kind::Add;
    if (ids.empty()) edit.kind = Kind::Add;
    if (edit.kind == Kind::Add) edit.node = "#" + edit.key;
    if (edit.kind == Kind::Add || edit.kind == Kind::Move || edit.kind == Kind::Refer) {
      edit.other = before              ? branch.tagOf((*branch.document)[neighbour].parent)
                   : random() % 2 == 0 ? branch.tagOf(neighbour)
                                       : "";
      edit.next = before ? branch.tagOf(neighbour) : "";
    }
    edit.number =
        edit.path.back() == "opacity" ? static_cast<int>(random() % 2) : static_cast<int>(random() % 1000);
    if (random() % 4 == 0) edit.part = random() % 2 == 0 ? "arm" : "bulb";
    // Now and then both sides think of the same key.
    if (side != "base" && edit.kind != Kind::Comment && random() % 10 == 0) edit.key = "same";
    if (branch.apply(edit)) edits.push_back(edit);
  }
  return edits;
}

/// The text with one side of each conflict.
std::string keepSide(const std::string& marked, bool ours) {
  std::istringstream lines(marked);
  std::string text;
  bool keeping = true;
  for (std::string line; std::getline(lines, line);) {
    const bool marker =
        line.starts_with("<<<<<<<") || line.starts_with("=======") || line.starts_with(">>>>>>>");
    if (marker) keeping = line[0] == '>' || (line[0] == '<') == ours;
    if (!marker && keeping) text += line + "\n";
  }
  return text;
}

class MergeTrial {
 public:
  explicit MergeTrial(unsigned seed) {
    std::mt19937 random(seed);
    Branch start("{}");
    editAtRandom(start, random, "base", 24);
    base = start.document->bytes();
    if (seed % 3 == 1) base = must(Value::parse(base)).pretty();
    if (seed % 3 == 2) base = UntidyWriter(random).write(must(Value::parse(base)));
    for (std::size_t side = 0; side < 2; ++side) {
      Branch branch(base);
      edits[side] = editAtRandom(branch, random, side == 0 ? "ours" : "theirs", 1 + random() % 5);
      texts[side] = branch.document->bytes();
    }
  }

  MergedScene merge(OnConflict onConflict) const {
    return must(mergeScenes({base, "base"}, {texts[0], "ours"}, {texts[1], "theirs"}, onConflict,
                            {"scene", std::make_shared<MemoryFiles>()}));
  }

  /// Whether it is what the edits give in turn. Either side may go first, since an edit that left no trace in
  /// its own branch, such as setting a value to what it was, would otherwise undo the other side's.
  bool isRight(const std::string& merged) const {
    if (!Document::parse(merged, "merged")) return false;
    const Branch result(merged);
    for (std::size_t first = 0; first < 2; ++first) {
      Branch inTurn(texts[first]);
      for (const BranchEdit& edit : edits[1 - first]) inTurn.apply(edit);
      if (inTurn.content() == result.content()) return keepsOrder(result);
    }
    return false;
  }

  std::string base;
  std::array<std::string, 2> texts;
  std::array<std::vector<BranchEdit>, 2> edits;

 private:
  /// Two siblings that both branches have in one order, or that only one branch has together, stay in that
  /// order.
  bool keepsOrder(const Branch& result) const {
    const auto pairsOf = [](const Branch& branch) {
      std::set<std::pair<std::string, std::string>> pairs;
      for (const DefId id : branch.nodes()) {
        for (DefId later = (*branch.document)[id].next; later != kNoDef;
             later = (*branch.document)[later].next)
          if (branch.partAbove(id) == branch.partAbove(later))
            pairs.emplace(branch.tagOf(id), branch.tagOf(later));
      }
      return pairs;
    };
    const auto inBase = pairsOf(Branch(base));
    const std::array sides{pairsOf(Branch(texts[0])), pairsOf(Branch(texts[1]))};
    const auto moves = [&](std::size_t side) {
      return std::ranges::count(edits[side], BranchEdit::Kind::Move, &BranchEdit::kind) > 0;
    };
    return std::ranges::none_of(pairsOf(result), [&](const auto& pair) {
      const std::pair swapped(pair.second, pair.first);
      // When the other side moved nothing, a side's order is the only opinion there is.
      for (std::size_t side = 0; side < 2; ++side) {
        if (sides[side].contains(swapped) && !moves(1 - side) &&
            !(sides[1 - side].contains(pair) && !inBase.contains(pair)))
          return true;
      }
      return false;
    });
  }
};

TEST(MergeProperty, ACleanMergeEqualsBothSetsOfEditsInTurn) {
  const char* const asked = std::getenv("DIORAMA_MERGE_TRIALS");
  const unsigned trials = asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : 120;
  const TempFolder folder;
  unsigned clean = 0, wrong = 0, gitClean = 0, gitWrong = 0;
  for (unsigned seed = 0; seed < trials; ++seed) {
    const MergeTrial trial(seed);
    SCOPED_TRACE(fmt::format("seed {}\nbase {}\nours {}\ntheirs {}", seed, trial.base, trial.texts[0],
                             trial.texts[1]));
    const MergedScene merged = trial.merge(OnConflict::Mark);
    if (merged.conflicts.empty()) {
      ++clean;
      const bool right = trial.isRight(merged.bytes);
      wrong += right ? 0 : 1;
      EXPECT_TRUE(right) << merged.bytes;
      for (const std::string& text : trial.texts) {
        for (std::size_t at = text.find(" by "); at != std::string::npos; at = text.find(" by ", at + 1)) {
          const std::string comment = text.substr(at, text.find('.', at) + 1 - at);
          EXPECT_TRUE(comment.starts_with(" by base") || merged.bytes.find(comment) != std::string::npos)
              << comment << merged.bytes;
        }
      }
    } else {
      EXPECT_THAT(merged.bytes, testing::HasSubstr("<<<<<<< ours"));
      for (const bool ours : {true, false}) {
        const std::string settled = trial.merge(ours ? OnConflict::TakeOurs : OnConflict::TakeTheirs).bytes;
        EXPECT_EQ(codeOf(Document::parse(settled, "settled")), "ok");
        EXPECT_EQ(must(Value::parse(keepSide(merged.bytes, ours))).text(),
                  must(Value::parse(settled)).text());
      }
    }
    const Outcome git =
        runProgram({"git", "merge-file", "-p", folder.write("ours", trial.texts[0]),
                    folder.write("base", trial.base), folder.write("theirs", trial.texts[1])});
    gitClean += git.status == 0 ? 1 : 0;
    gitWrong += git.status == 0 && !trial.isRight(git.out) ? 1 : 0;
  }
  fmt::print(
      "Of {} pairs of branches, Diorama merged {} cleanly ({} wrongly), and git merge-file {} ({} "
      "wrongly).\n",
      trials, clean, wrong, gitClean, gitWrong);
  EXPECT_GT(clean, gitClean);
}

}  // namespace
}  // namespace diorama::test
