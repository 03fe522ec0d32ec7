#include "document/format/links.hpp"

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
  if (field.syntax != Syntax::Nodes && field.syntax != Syntax::Overrides) return;
  forEachMemberAt(value, at, [&](const std::string& /*key*/, V& node) {
    walkBuiltInFields(node, nodeFieldTable(), at, visit);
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
    if (field.syntax == Syntax::Data) {
      data(value);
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

}  // namespace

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
  walkBuiltInFields(object, rows, at, [&](const FieldSpec& field, const Value& /*value*/) {
    if (field.version > version) found.push_back({&field, at});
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
