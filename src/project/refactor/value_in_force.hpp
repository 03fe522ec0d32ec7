/// What the files give one field of a node or a part, spelt as one of those files would write it.
#pragma once

#include <diorama/components.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "edit/addresses/file_readings.hpp"

namespace diorama {

/// A node or a part as one reading of its file composes it.
class ComposedTarget {
 public:
  /// `target` is of the reading's view. It may be the file's root, or kFileDef for a root that is not
  /// written.
  ComposedTarget(const FileReading& reading, Target target);

  const Fields& fields() const { return *fields_; }
  /// Its parameters and their values, if it is an instance; else null.
  const Arguments* arguments() const { return arguments_.get(); }
  /// The strongest of the places that give this field or its rival; nothing if none does.
  std::optional<Layer> layerSetting(const FieldPath& path) const;
  /// Whether what a layer computes sees the parameters of the reading's own file.
  bool sharesParameters(const Layer& layer) const;
  /// Whether a value that another layer computes follows an argument which is itself computed.
  bool followsComputedArgument(const Layer& layer, const Value& written) const;
  /// The same for the default of one of its own parameters.
  bool defaultFollowsComputedArgument(const Value& computedDefault) const;

  /// The value of a built-in field; a path is an `$asset`. Nothing if the field has no one value, as the
  /// material of a model has not.
  std::optional<Value> builtIn(const FieldSpec& field) const;
  /// The value that a material, or else its `base` file, gives to a key that is no path.
  std::optional<Value> materialKey(const Fields& material, const FieldSpec& key) const;
  /// A composed value of its data or its arguments, with references and assets as the file writes them.
  Value spelt(Value composed) const;

 private:
  /// The instance that lies `up` owners above it, in the node's template; kNoPart for the file's own.
  PartIndex ownerAt(int up) const;
  bool namesComputedArgument(PartIndex owner, const Value& written) const;
  Value pathValue(const FieldSpec& field) const;
  bool inheritedSwitch(const FieldSpec& field) const;

  const FileReading& reading_;
  Target target_;
  /// The template and the fields of the node that it is, or is a part of.
  std::shared_ptr<const Template> source_;
  std::shared_ptr<const Fields> nodeFields_;
  std::optional<Instance> parts_;
  std::shared_ptr<const Fields> fields_;
  SharedArguments arguments_;
  /// Weakest first.
  std::vector<Layer> layers_;
};

}  // namespace diorama
