#include "document/format/links.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "document/format/field_path.hpp"

namespace diorama {
namespace {

template <class V, class Visit>
void forEachMemberAt(V& object, std::vector<std::string>& at, const Visit& visit) {
  for (const Value::Member& member : object.members()) {
    at.push_back(member.first);
    visit(member.first, const_cast<V&>(member.second));
    at.pop_back();
  }
}

template <class V, class Visit>
void walkBuiltInFields(V& object, FieldList rows, std::vector<std::string>& at, const Visit& visit);

/// Calls `visit(row, value)` for the field and, if that returns true, for the built-in fields inside it.
template <class V, class Visit>
void walkBuiltInField(V& value, const FieldSpec& field, std::vector<std::string>& at, const Visit& visit) {
  if (!visit(field, value)) return;
  if (field.syntax == Syntax::Object) walkBuiltInFields(value, field.members, at, visit);
  if (field.syntax == Syntax::Materials) {
    forEachMemberAt(value, at, [&](const std::string& /*name*/, V& keys) {
      walkBuiltInField(keys, *findField("material"), at, visit);
    });
  }
  const auto walkNode = [&](const std::string& /*key*/, V& node) {
    walkBuiltInFields(node, nodeFieldTable(), at, visit);
  };
  if (field.syntax == Syntax::Root) walkNode({}, value);
  if (field.syntax == Syntax::Nodes || field.syntax == Syntax::Overrides)
    forEachMemberAt(value, at, walkNode);
  if (field.syntax != Syntax::Variants) return;
  forEachMemberAt(value, at, [&](const std::string& /*set*/, V& choices) {
    forEachMemberAt(choices, at,
                    [&](const std::string& /*choice*/, V& block) { forEachMemberAt(block, at, walkNode); });
  });
}

template <class V, class Visit>
void walkBuiltInFields(V& object, FieldList rows, std::vector<std::string>& at, const Visit& visit) {
  forEachMemberAt(object, at, [&](const std::string& key, V& value) {
    if (const FieldSpec* const field = rows.find(key)) walkBuiltInField(value, *field, at, visit);
  });
}

/// The visitor for walkBuiltInFields that finds the links.
struct LinkFinder {
  int version;
  const LinkVisitor& visit;
  std::vector<std::string>& at;

  bool operator()(const FieldSpec& field, Value& value) const {
    if (field.version > version) return false;
    if (field.syntax == Syntax::Data || field.syntax == Syntax::Arguments ||
        field.syntax == Syntax::Parameters) {
      data(value);
    } else if (version > 1 && isComputed(field, value)) {
      return false;
    } else if (field.bit == Fields::kParent) {
      if (value.asString() != kRootKey) visit({std::nullopt, &field, at}, value);
    } else if (field.syntax == Syntax::Components) {
      forEachMemberAt(value, at, [&](const std::string& /*type*/, Value& fields) { data(fields); });
    } else if (field.syntax == Syntax::Scripts) {
      forEachMemberAt(value, at, [&](const std::string& /*type*/, Value& path) {
        visit({field.file, &field, at}, path);
      });
    } else if (field.file) {
      visit({field.file, &field, at}, value);
    }
    return true;
  }

  void data(Value& value) const {
    walkForms(value, &at, [&](Value& form) {
      forEachMemberAt(form, at, [&](const std::string& tag, Value& content) {
        if (tag == "$ref") visit({std::nullopt, nullptr, at}, content);
        if (tag == "$asset") visit({FileRole::Asset, nullptr, at}, content);
      });
    });
  }
};

/// Lists the uses of older fields that version 2 brought.
class NewerUseFinder {
 public:
  NewerUseFinder(const Value& top, std::vector<std::string>& at, std::vector<NewerField>& found)
      : top_(top), at_(at), found_(found) {}

  void look(const FieldSpec& field, const Value& value) {
    const std::string name = quote(field.name.whole);
    if (isComputed(field, value)) return add(field, "a `$param` or an `$expr` for " + name);
    if (std::ranges::count(field.choices.subspan(field.choicesIn(1).size()), value.asString()) > 0)
      return add(field, fmt::format("the {} {}", name, value.text()));
    if (field.syntax == Syntax::Data || field.syntax == Syntax::Components) {
      walkForms(value, &at_, [&](const Value& form) {
        if (isParamForm(form)) add(field, "a `$param` in " + name);
      });
    }
    if (field.syntax == Syntax::Components) lookAtComponents(field, value);
    if (field.source == Source::None && field.syntax != Syntax::Components) return;

    const bool inOverride = at_.size() > 2 && at_[at_.size() - 3] == "overrides";
    if (inOverride) {
      if (field.overrideVersion > 1) add(field, name + " in an override");
    } else if (field.syntax != Syntax::Instance &&
               valueAt(top_, std::span(at_).first(at_.size() - 1))->find("prefab")) {
      const auto isTakenOff = [](const Value::Member& type) { return type.second.isNull(); };
      if (field.source != Source::None) return add(field, name + R"( beside "prefab")");
      if (std::ranges::any_of(value.members(), isTakenOff)) add(field, "a null component on an instance");
    }
  }

 private:
  void lookAtComponents(const FieldSpec& field, const Value& components) {
    for (const std::string_view type : kNewerComponents) {
      if (components[type].isNull()) continue;
      found_.push_back(
          {&field, joined(at_, FieldPath{std::string(type)}), 2, "the component " + quote(type), type});
    }
    const Value& animator = components["Animator"];
    if (animator.find("from") != nullptr) add(field, R"(an Animator's "from")");
    if (animator["clip"].isArray()) add(field, "a list of clips");
    if (components["FollowPath"].find("travelled") != nullptr) add(field, R"(a FollowPath's "travelled")");
  }

  void add(const FieldSpec& field, std::string subject) {
    found_.push_back({&field, at_, 2, std::move(subject)});
  }

  const Value& top_;
  std::vector<std::string>& at_;
  std::vector<NewerField>& found_;
};

}  // namespace

bool isComputed(const FieldSpec& field, const Value& value) {
  return field.isBindable() &&
         (isComputingForm(value) || std::ranges::any_of(value.items(), isComputingForm));
}

void visitLinks(Value& object, FieldList rows, int version, const LinkVisitor& visit) {
  std::vector<std::string> at;
  walkBuiltInFields(object, rows, at, LinkFinder{version, visit, at});
}

void visitLinks(Value& value, const FieldSpec& field, int version, const LinkVisitor& visit) {
  std::vector<std::string> at;
  walkBuiltInField(value, field, at, LinkFinder{version, visit, at});
}

void visitDataLinks(Value& data, const LinkVisitor& visit) {
  std::vector<std::string> at;
  LinkFinder{kFormatVersion, visit, at}.data(data);
}

std::vector<NewerField> findNewerFields(const Value& object, FieldList rows, int version) {
  std::vector<NewerField> found;
  if (version >= kFormatVersion) return found;
  std::vector<std::string> at;
  NewerUseFinder uses(object, at, found);
  walkBuiltInFields(object, rows, at, [&](const FieldSpec& field, const Value& value) {
    if (field.version > version) {
      found.push_back({&field, at, field.version, quote(field.name.whole)});
    } else if (version < 2 && !field.name.whole.starts_with("env")) {
      uses.look(field, value);
    }
    return field.version <= version;
  });
  return found;
}

int versionNeededBy(const Value& object, FieldList rows) {
  int version = 1;
  while (!findNewerFields(object, rows, version).empty()) ++version;
  return version;
}

}  // namespace diorama
