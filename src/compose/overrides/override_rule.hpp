/// The rule for overrides: objects merge key by key, any other value replaces, and a null removes a
/// component. The field table says what an override may set. The rule is implemented here both for typed
/// fields and for written values.
#pragma once

#include <diorama/components.hpp>
#include <diorama/value.hpp>
#include <string_view>
#include <vector>

#include "document/format/field_storage.hpp"
#include "document/format/fields.hpp"

namespace diorama {

/// Whether an override can set this field of a node. `overrides` and `children` are not fields.
/// `inModel` is for a node of a glTF file.
bool overrideCanSet(const Fields& node, bool inModel, std::string_view field);

/// Applies every field that an override can set, except the transform and the switches, to a node's typed
/// fields.
void overlayFields(Fields& base, const Fields& patch);
/// The step of `overlayFields` for the values. It leaves the Bindings alone.
void overlayValues(Fields& base, const Fields& patch);
/// The step of `overlayFields` for one object, such as `material`, without its members that name files.
void overlayStoredMembers(FieldWriter& base, const FieldSpec& object, const Fields& patch);
/// The step of `overlayFields` for one field that names a file.
void overlayFile(std::vector<FileField>& base, const FileField& patch);

/// Merges an override into a node or into another override. A component that it removes remains as null.
void mergeOverride(Value& base, const Value& over);

/// Erases the components that are null. Returns whether there were any.
bool dropRemovedComponents(Value& fields);

/// Completes `over`, a merge of several overrides, so that it takes a node from `below` to `wanted` as they
/// do.
///
/// If one override removes a component and the next adds it again, the fields that the component had are
/// gone, but under the merge of the two they would show through. The same holds for an object that is
/// replaced by a number and then by another object. Each such field is set to its default, or to null where
/// `types` knows of none.
void hideLostFields(Value& over, const Fields& below, const Fields& wanted, const ComponentRegistry& types);

}  // namespace diorama
