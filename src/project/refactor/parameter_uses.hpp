/// Finds and rewrites the places that name a parameter, a variant set or a choice.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// A parameter, or one choice of a variant set, by its present name and the file that first declares it.
struct ParameterId {
  SourceFile* origin = nullptr;
  std::string name;
  std::optional<std::string> choice;

  bool operator==(const ParameterId&) const = default;
  const std::string& text() const { return choice ? *choice : name; }
};

/// A file and its bases, which share one set of names.
class ParameterScope {
 public:
  /// `files` are scenes, nearest first.
  ParameterScope(std::vector<SourceFile*> files, std::shared_ptr<const Signature> signature);

  const std::vector<SourceFile*>& files() const { return files_; }
  bool includes(const SourceFile* file) const;
  /// These two find by a present name, or else a former one.
  const PrefabParameter* parameter(const std::string& name) const;
  std::optional<ParameterId> find(const std::string& name,
                                  const std::optional<std::string>& choice = {}) const;
  /// The former names of the choices of a set.
  std::vector<std::string> formerChoicesOf(const std::string& name) const;
  /// Whether what one of the files has in `params` under this name gives keys such as `was`, and is no plain
  /// default.
  bool hasDeclaration(const SourceFile& file, const std::string& name) const;

 private:
  std::vector<SourceFile*> files_;
  std::shared_ptr<const Signature> signature_;
  /// By a parameter's index, and by that and a choice's present name.
  std::map<std::size_t, SourceFile*> origins_;
  std::map<std::pair<std::size_t, std::string>, SourceFile*> choiceOrigins_;
};

struct ParameterUse {
  enum class Kind : std::uint8_t {
    /// A key of `params`, of `variants`, or of a variant set.
    Declaration,
    /// A key of `args`.
    Argument,
    /// A `$param`, or a choice that is given as an argument or a default.
    String,
    /// A variable of an `$expr`, or the string that one is compared with.
    Expression
  };

  Kind kind = Kind::String;
  SourceFile* file = nullptr;
  DefId def = kNoDef;
  /// The path from the node to the member whose key or string holds the name.
  FieldPath at;
  /// The scopes in which it is looked up, by all the readings of its file.
  std::vector<const ParameterScope*> scopes;
  /// The parameter, as it is written.
  std::string name;
  /// Set where the text is not that name, but a string that may be a choice of it.
  std::optional<std::string> choice{};
  /// For a key: the object that has it.
  const Value* object = nullptr;
  /// Where the text starts in an `$expr`.
  std::size_t offset = 0;
  /// Whether it reads the parameter's value for more than a comparison with a string.
  bool takesValue = false;
  /// Whether it stands in a component or in the arguments of a factory.
  bool inData = false;
  /// For an argument or a declaration: whether its value holds a `$param` or an `$expr`.
  bool isComputed = false;
  /// For a `$param` that is all of such a value: the index of that argument or declaration among the uses.
  std::optional<std::size_t> receiver{};

  const std::string& text() const { return choice ? *choice : name; }
  Location where() const { return file->document->locate(def, at); }
  /// What it would name in a scope if it were spelt so.
  std::optional<ParameterId> meaning(const ParameterScope& scope, const std::string& spelling) const {
    return choice ? scope.find(name, spelling) : scope.find(spelling);
  }
};

/// The uses in some files of a draft. A commit makes it stale.
class ParameterUses {
 public:
  ParameterUses(ProjectDraft& draft, std::span<SourceFile* const> files);
  ParameterUses(const ParameterUses&) = delete;
  ParameterUses& operator=(const ParameterUses&) = delete;

  const std::vector<ParameterUse>& list() const { return uses_; }
  /// Fails with `duplicate-key` if `wanted` would clash with a name, or capture a use, in a scope that has
  /// its file. The names and uses of `renamed`, if given, are no obstacle.
  Result<> checkFree(const ParameterId& wanted, const std::optional<ParameterId>& renamed = {}) const;

 private:
  friend class ParameterSearch;

  std::map<std::vector<SourceFile*>, ParameterScope> scopes_;
  std::vector<ParameterUse> uses_;
  /// The nodes and top levels that the uses point into.
  std::deque<Value> texts_;
};

/// The scope of a file that is given no arguments.
ParameterScope standardScopeOf(Library& library, SourceFile& file);

/// Fails with `bad-value` for a name that a file cannot declare, or that a dotted field could not reach.
Result<> checkParameterName(const std::string& name);

struct ParameterChange {
  const ParameterUse* use = nullptr;
  std::string text;
};

/// Whether the use can be spelt so where it stands: a key must be free, and an `$expr` must stay Lua.
bool canRespell(const ParameterUse& use, const std::string& text);
Result<> applyParameterChanges(ProjectDraft& draft, std::vector<ParameterChange> changes);

/// The names in the `was` of a declaration.
std::vector<std::string> formerNamesIn(const Value& declaration);

}  // namespace diorama
