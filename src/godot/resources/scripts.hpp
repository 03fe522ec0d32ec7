/// Scripts, as component types. Their text is searched for what they export, and never run.
#pragma once

#include "godot/context.hpp"

namespace diorama::godot {

struct Script {
  struct Field {
    /// The types that its default and its values have, as a Lua declaration names them.
    std::set<std::string> types{};
    Value standard{};
    /// Whether a scene gives it null, which only some types can hold.
    bool hasNull = false;
  };

  /// Of the component.
  std::string name;
  /// The Lua file that declares it.
  std::string path;
  /// The script's own, in the project.
  std::string source;
  /// Whether `fields` has all that it exports. That takes its text, and that of the scripts it extends.
  bool isKnown = false;
  std::map<std::string, Field> fields{};

  /// Adds the field if it is new, and the value's type to it.
  void note(const std::string& field, const Value& value);
};

/// Null if the value is no script. A script whose file is missing still has a name.
Script* scriptOf(Context& context, const Variant& script);

/// The name of the component's field for an exported variable.
std::string fieldNameFrom(std::string variable);

/// A value that holds no node and no resource, as JSON.
Value plainValue(const Variant& value);

/// Adds the Lua file of each script to the import, once all values are noted.
void declareScripts(Context& context);

}  // namespace diorama::godot
