#include "runtime/parameter_list.hpp"

#include "document/format/declarations.hpp"

namespace diorama {

Value parameterList(std::span<const PrefabParameter> parameters) {
  Value::Array list;
  list.reserve(parameters.size());
  for (const PrefabParameter& parameter : parameters) {
    const FieldInfo& field = parameter.field;
    const FieldOptions& options = field.options;
    Value& row = list.emplace_back(Value::Object{{"name", field.name},
                                                 {"type", declaredTypeName(field.type)},
                                                 {"array", field.array},
                                                 {"variantSet", parameter.isVariantSet},
                                                 {"default", field.defaultValue},
                                                 {"doc", parameter.doc}});
    if (options.min) row.set("min", *options.min);
    if (options.max) row.set("max", *options.max);
    if (!options.choices.empty())
      row.set("choices", Value::Array(options.choices.begin(), options.choices.end()));
  }
  return list;
}

}  // namespace diorama
