#include "project/refactor/lua_usage.hpp"

#include <algorithm>
#include <array>

#include "assets/project/lua_strings.hpp"
#include "core/utf8.hpp"
#include "document/format/field_path.hpp"

namespace diorama {
namespace {

/// Stands for the field of a `get` or `set` whose name is worked out at run time.
constexpr std::string_view kAnyField = "*";

std::optional<Location> placeOfMember(const std::map<std::string, Location, std::less<>>& members,
                                      std::string_view member) {
  auto found = members.find(member);
  if (found == members.end() && (isMaterialField(member) || isSourceField(member)))
    found = members.find(kAnyField);
  return found != members.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

/// Fills a LuaUsage in one pass over the tokens.
class LuaUsageReader {
 public:
  LuaUsageReader(LuaUsage& usage, const std::string& path, std::string_view source)
      : usage_(usage), path_(path), source_(source), tokens_(luaTokens(source)) {}

  void run() {
    for (const LuaToken& token : tokens_) {
      if (token.kind == LuaToken::Kind::Word) usage_.words_.insert(token.text);
      if (token.kind == LuaToken::Kind::String) usage_.strings_.insert(token.text);
    }
    bool seeds = false;
    for (at_ = 0; at_ < tokens_.size(); ++at_) {
      const bool named = token(0).kind == LuaToken::Kind::Word && (token(-1).is(".") || token(-1).is(":"));
      const bool indexed = token(0).kind == LuaToken::Kind::String && token(-1).is("[") && token(1).is("]");
      if (named || indexed) readMember(indexed ? 2 : 1);
      if (named && token(0).is("random") && !usage_.random_) usage_.random_ = here();
      if (named && token(0).is("pick") && !usage_.pick_) usage_.pick_ = here();
      seeds = seeds || (token(0).is("randomseed") && !token(2).is(")"));
      if (token(0).is("(") && token(2).is(",") && startsReturnedFunction()) usage_.hostParameter_ = here();
    }
    if (seeds) usage_.random_.reset();
    if (!usage_.ofOtherValues_.contains("node")) usage_.pick_.reset();
  }

 private:
  const LuaToken& token(std::ptrdiff_t offset) const {
    static const LuaToken kNone;
    const std::size_t index = at_ + static_cast<std::size_t>(offset);
    return index < tokens_.size() ? tokens_[index] : kNone;
  }

  Location here() {
    position_.advance(source_.substr(counted_, token(0).offset - counted_));
    counted_ = token(0).offset;
    return {path_, position_.line, position_.column};
  }

  /// At an opening bracket: `return function(`, or `function NAME(` in a file that ends with `return NAME`.
  bool startsReturnedFunction() const {
    return token(-1).is("function") ? token(-2).is("return")
                                    : token(-2).is("function") && tokens_.back().is(token(-1).text);
  }

  /// Whether `X.node` ends at this offset. A hook may call `self` otherwise, but a pick's hit has a node too.
  bool endsOwnNode(std::ptrdiff_t offset) const {
    return token(offset).is("node") && token(offset - 1).is(".") &&
           (token(offset - 2).is("self") || !usage_.hasWord("pick"));
  }

  /// `next` is the offset of the token after the member.
  void readMember(std::ptrdiff_t next) {
    if (endsOwnNode(0)) {
      usage_.handsOutNode_ = usage_.handsOutNode_ || !(token(1).is(".") || token(1).is(":"));
      return;
    }
    static constexpr std::array kNeverNodes{"self", "args", "game", "math", "string", "table", "ui"};
    if (!token(-3).is(".") &&
        std::ranges::any_of(kNeverNodes, [&](const char* name) { return token(-2).is(name); }))
      return;
    std::string member = token(0).text;
    if (token(-1).is(":") && (member == "get" || member == "set")) {
      const LuaToken& field = token(token(1).is("(") ? 2 : 1);
      member = field.kind == LuaToken::Kind::String ? field.text.substr(0, field.text.find('.'))
                                                    : std::string(kAnyField);
    }
    if (member == "parent" && token(next).is("=") && !token(next + 1).is("=")) member = LuaUsage::kSetsParent;
    (endsOwnNode(-2) ? usage_.ofOwnNode_ : usage_.ofOtherValues_).emplace(std::move(member), here());
  }

  LuaUsage& usage_;
  const std::string& path_;
  std::string_view source_;
  std::vector<LuaToken> tokens_;
  std::size_t at_ = 0;
  /// The position of the offset `counted_`.
  TextPosition position_;
  std::size_t counted_ = 0;
};

LuaUsage::LuaUsage(const std::string& path, std::string_view source) {
  LuaUsageReader(*this, path, source).run();
}

std::optional<Location> LuaUsage::onOwnNode(std::string_view member) const {
  const std::optional<Location> direct = placeOfMember(ofOwnNode_, member);
  return direct || !handsOutNode_ ? direct : onOtherNode(member);
}

std::optional<Location> LuaUsage::onOtherNode(std::string_view member) const {
  return placeOfMember(ofOtherValues_, member);
}

bool LuaUsage::usesOnly(std::span<const std::string> fields) const {
  return !handsOutNode_ && !ofOwnNode_.empty() && std::ranges::all_of(ofOwnNode_, [&](const auto& member) {
    return std::ranges::count(fields, member.first) > 0;
  });
}

}  // namespace diorama
