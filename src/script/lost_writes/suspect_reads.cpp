#include "script/lost_writes/suspect_reads.hpp"

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <vector>

#include "assets/project/lua_strings.hpp"
#include "core/utf8.hpp"

namespace diorama::lua {
namespace {

/// The tokens of a script, with just enough of Lua's grammar to find where an expression ends. Places are
/// indices of tokens, and a place past the end holds a token that matches nothing.
class ScriptTokens {
 public:
  explicit ScriptTokens(std::string_view script) {
    TextPosition position;
    std::size_t counted = 0;
    for (LuaToken& token : luaTokens(script)) {
      position.advance(script.substr(counted, token.offset - counted));
      counted = token.offset;
      if (token.is("=") && isAny(size() - 1, {"=", "~", "<", ">"}) &&
          tokens_.back().offset + 1 == token.offset) {
        tokens_.back().text += '=';
        continue;
      }
      tokens_.push_back({std::move(token), position.line});
    }
    matchBrackets();
  }

  std::size_t size() const { return tokens_.size(); }
  bool is(std::size_t at, std::string_view code) const { return at < size() && tokens_[at].is(code); }
  bool isAny(std::size_t at, std::initializer_list<std::string_view> codes) const {
    return std::ranges::any_of(codes, [&](std::string_view code) { return is(at, code); });
  }
  bool isString(std::size_t at) const { return at < size() && tokens_[at].kind == LuaToken::Kind::String; }
  bool isWord(std::size_t at) const { return at < size() && tokens_[at].kind == LuaToken::Kind::Word; }
  bool isName(std::size_t at) const {
    return isWord(at) && std::isdigit(static_cast<unsigned char>(text(at)[0])) == 0 &&
           !isAny(at, {"and",      "break",  "do",   "else", "elseif", "end",  "false", "for",
                       "function", "goto",   "if",   "in",   "local",  "nil",  "not",   "or",
                       "repeat",   "return", "then", "true", "until",  "while"});
  }
  /// A name that is no member's.
  bool isVariable(std::size_t at) const { return isName(at) && !isAny(at - 1, {".", ":"}); }
  const std::string& text(std::size_t at) const { return tokens_[at].text; }
  int line(std::size_t at) const { return tokens_[std::min(at, size() - 1)].line; }
  /// The bracket or the keyword that closes the one at this place.
  std::size_t closer(std::size_t at) const { return tokens_[at].closer; }
  /// The end of the innermost block or bracket around this place.
  std::size_t blockEnd(std::size_t at) const {
    return tokens_[at].opener < size() ? closer(tokens_[at].opener) : size();
  }
  /// Whether a loop or a function starts between two places, so that code there may run out of order.
  bool loopsBetween(std::size_t first, std::size_t last) const {
    return tokens_[last].loopsBefore != tokens_[first].loopsBefore;
  }

  /// Past the `.name`, `:name`, `[key]` or arguments at this place; the place itself when there are none.
  std::size_t afterSuffix(std::size_t at) const {
    if (isAny(at, {".", ":"}) && isWord(at + 1)) return at + 2;
    if (isAny(at, {"[", "(", "{"})) return closer(at) + 1;
    return isString(at) ? at + 1 : at;
  }
  /// Past a variable and all its suffixes, such as `a.b[1]:c()`.
  std::size_t afterChain(std::size_t at) const {
    for (++at; afterSuffix(at) != at;) at = afterSuffix(at);
    return at;
  }
  std::size_t afterExpression(std::size_t at) const {
    const auto isOperator = [&] {
      return isAny(at, {"+", "-",  "*",  "/",  "%",  "^",  "#", "&",   "|",  "~",  "<",
                        ">", "<=", ">=", "==", "~=", "..", ".", "and", "or", "not"});
    };
    do {
      while (isOperator()) ++at;
      at = afterChain(isAny(at, {"(", "{", "function"}) ? closer(at) : at);
    } while (isOperator());
    return at;
  }

 private:
  struct Token : LuaToken {
    int line = 0;
    std::size_t opener = 0;
    std::size_t closer = 0;
    std::size_t loopsBefore = 0;
  };

  void matchBrackets() {
    std::vector<std::size_t> open;
    std::size_t loops = 0;
    for (std::size_t at = 0; at < size(); ++at) {
      tokens_[at].opener = open.empty() ? size() : open.back();
      tokens_[at].closer = size();
      tokens_[at].loopsBefore = loops;
      if (isAny(at, {"for", "while", "repeat", "function"}) || (is(at, ":") && is(at + 1, ":"))) ++loops;
      if (isAny(at, {"(", "[", "{", "function", "do", "if", "repeat"})) open.push_back(at);
      if (open.empty() || !isAny(at, {")", "]", "}", "end", "until"})) continue;
      tokens_[open.back()].closer = at;
      open.pop_back();
    }
  }

  std::vector<Token> tokens_;
};

class SuspectSearch {
 public:
  explicit SuspectSearch(std::string_view script) : code_(script) {
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (!code_.isVariable(at)) continue;
      uses_[code_.text(at)].push_back(at);
      findAssignment(at);
      findWritingCall(at);
    }
    // Last first, since a variable may be changed only through a later one that is taken from it.
    for (std::size_t at = code_.size(); at-- > 0;) {
      if (code_.is(at, "local")) findWriteThroughLocal(at);
      if (code_.is(at, "in")) findWriteThroughLoop(at);
    }
  }

  SuspectReads found;

 private:
  /// The chain from `start` to `end` gives a table that a statement, which ends at `done`, writes into.
  void noteWrite(std::size_t start, std::size_t end, std::size_t done) {
    writes_[start] = done;
    for (std::size_t at = start + 1; at < end; at = code_.afterSuffix(at)) {
      const bool named = code_.is(at, ".") || (code_.is(at, "[") && code_.isString(at + 1));
      const bool got = code_.is(at, ":") && code_.is(at + 1, "get");
      const std::size_t name = !got ? at + 1 : code_.is(at + 2, "(") ? at + 3 : at + 2;
      if (!named && !(got && code_.isString(name))) continue;
      // These two give a node itself, as in `self.node.position = …`.
      if (code_.text(name) == "node" || code_.text(name) == "parent") continue;
      for (int line = code_.line(at); line <= code_.line(code_.afterSuffix(name + 1)); ++line)
        found[code_.text(name)].insert(line);
    }
  }

  void findAssignment(std::size_t start) {
    // In a constructor or an argument list, a name and `=` that follow a comma are no assignment.
    if (code_.isAny(code_.blockEnd(start), {"}", ")", "]"})) return;
    std::size_t last = start + 1;
    const std::size_t end = code_.afterChain(start);
    while (code_.afterSuffix(last) < end) last = code_.afterSuffix(last);
    if (last == end) return;
    constexpr int kMostTargets = 200;
    std::size_t at = end;
    for (int i = 0; i < kMostTargets && code_.is(at, ",") && code_.isName(at + 1); ++i)
      at = code_.afterChain(at + 1);
    if (!code_.is(at, "=")) return;
    do at = code_.afterExpression(at + 1);
    while (code_.is(at, ","));
    noteWrite(start, last, at);
  }

  void findWritingCall(std::size_t start) {
    const bool inTable = code_.is(start, "table") && code_.is(start + 1, ".") && code_.isName(start + 2);
    if (inTable && code_.is(start - 1, "=") && code_.is(start - 3, "local") && !code_.is(start + 3, "("))
      tableAliases_[code_.text(start - 2)] = code_.text(start + 2);
    const auto alias = tableAliases_.find(code_.text(start));
    if (!inTable && alias == tableAliases_.end() && !code_.is(start, "rawset")) return;
    const std::string& name = inTable                        ? code_.text(start + 2)
                              : alias != tableAliases_.end() ? alias->second
                                                             : code_.text(start);
    const std::size_t open = start + (inTable ? 3 : 1);
    if (!code_.is(open, "(")) return;
    std::vector<std::size_t> arguments{open + 1};
    while (code_.is(code_.afterExpression(arguments.back()), ","))
      arguments.push_back(code_.afterExpression(arguments.back()) + 1);
    const std::size_t target = name == "move" && arguments.size() == 5 ? arguments.back() : arguments.front();
    if (!code_.isName(target) || code_.afterChain(target) != code_.afterExpression(target)) return;
    const std::size_t end = code_.afterChain(target);
    const bool givesResult = name == "remove" || name == "move" || name == "rawset";
    if (!givesResult && name != "insert" && name != "sort") return;
    // A script may well work through its own copy, or the list of children, for what the call returns.
    const bool ownList = end == target + 1 || code_.is(end - 1, "children") || name != "remove";
    if (givesResult && ownList && !startsStatement(start)) return;
    noteWrite(target, end, code_.closer(open) + 1);
  }

  bool startsStatement(std::size_t at) const {
    const std::size_t before = at - 1;
    if (code_.isWord(before))
      return !code_.isAny(before, {"and", "or", "not", "return", "if", "elseif", "while", "until", "in"});
    return code_.isString(before) || code_.isAny(before, {")", "]", "}", ";"});
  }

  /// `local v = CHAIN`
  void findWriteThroughLocal(std::size_t at) {
    const std::size_t source = at + 3;
    if (!code_.isName(at + 1) || !code_.is(at + 2, "=") || !code_.isName(source)) return;
    const std::size_t end = code_.afterChain(source);
    // The condition after `until` can still see the variable.
    if (code_.is(code_.blockEnd(at), "until") || code_.is(end, ",") || code_.afterExpression(source) != end)
      return;
    if (isOnlyWritten(code_.text(at + 1), end, code_.blockEnd(at))) noteWrite(source, end, end);
  }

  /// `for _, v in ipairs(CHAIN) do`, or `pairs`; `at` is the `in`.
  void findWriteThroughLoop(std::size_t at) {
    const std::size_t source = at + 3;
    if (!code_.is(at - 2, ",") || !code_.isAny(at + 1, {"ipairs", "pairs"}) || !code_.is(at + 2, "(") ||
        !code_.isName(source))
      return;
    const std::size_t end = code_.afterChain(source);
    if (!code_.is(end, ")") || !code_.is(end + 1, "do")) return;
    if (isOnlyWritten(code_.text(at - 1), end + 1, code_.closer(end + 1))) noteWrite(source, end, end);
  }

  /// Whether a variable is written into in this scope, and nothing can see the effect.
  bool isOnlyWritten(const std::string& name, std::size_t first, std::size_t last) {
    const std::vector<std::size_t>& uses = uses_[name];
    std::size_t writtenUpTo = 0;
    bool readBefore = false;
    for (auto use = std::ranges::lower_bound(uses, first); use != uses.end() && *use < last; ++use) {
      if (const auto write = writes_.find(*use); write != writes_.end()) {
        if (readBefore && code_.loopsBetween(first, *use)) return false;
        writtenUpTo = std::max(writtenUpTo, write->second);
        continue;
      }
      if (!code_.isAny(*use + 1, {".", "["}) && !code_.is(*use - 1, "#")) return false;
      if (*use < writtenUpTo) continue;
      // What is handed on whole may be an inner table, through which a later write would be seen.
      const bool handedOn = code_.isAny(*use - 1, {"=", ",", "(", "{"}) &&
                            code_.afterChain(*use) == code_.afterExpression(*use);
      if (writtenUpTo != 0 || handedOn) return false;
      readBefore = true;
    }
    return writtenUpTo != 0;
  }

  ScriptTokens code_;
  /// The places of each variable's name, ascending.
  std::unordered_map<std::string, std::vector<std::size_t>> uses_;
  /// From the variable that starts a chain which is written into, to the end of that statement.
  std::unordered_map<std::size_t, std::size_t> writes_;
  /// The local names of `table` functions, as after `local push = table.insert`.
  std::unordered_map<std::string, std::string> tableAliases_;
};

}  // namespace

SuspectReads suspectReads(std::string_view script) { return std::move(SuspectSearch(script).found); }

}  // namespace diorama::lua
