/// Reads the fields of a node, an override or a file's top level, as the table of fields describes them.
#pragma once

#include <cstddef>
#include <string>

#include "document/format/field_storage.hpp"
#include "document/format/field_table.hpp"
#include "document/read/field_reader.hpp"

namespace diorama {

template <class Input>
class BasicNodeFieldReader {
 public:
  BasicNodeFieldReader(BasicFieldReader<Input>& reader, Fields& fields, Given by)
      : reader_(reader), out_(fields), rows_(nodeFieldTable()), by_(by) {}
  BasicNodeFieldReader(BasicFieldReader<Input>& reader, FileFields& fields)
      : reader_(reader), out_(fields), rows_(fileFieldTable()), by_(Given::ByNode) {}

  /// Reads the next object. `visit(row, offset of the key)` must read each known field's value; `readField`
  /// does that for all fields except the structural ones, such as `children`.
  template <class Visit>
  GivenFields read(const Visit& visit) {
    GivenFields given{rows_};
    start_ = reader_.mark();

    if (reader_.expect('{', "an object")) reader_.fields(given, visit);
    return given;
  }
  /// Call it after a node's last field. Warns of the fields that have no effect with the node's source.
  void warnOfIdle(const GivenFields& given);

  /// Reads the value of one non-structural field of the object. Its key is at offset `at`.
  void readField(const FieldSpec& field, std::size_t at);
  /// Reads a node's `prefab` or `model`.
  void readInstance(const FieldSpec& field, std::size_t at, InstanceFields& instance);
  /// Reads those of an override.
  void readSwap(const FieldSpec& field, std::size_t at);

 private:
  /// Returns whether the value is a Binding.
  bool readValue(const FieldSpec& field, ObjectReading* holder);
  void readPlainValue(const FieldSpec& field, ObjectReading* holder);
  /// Called when the value at `offset` was no plain one, and gave the problems from index `problems` on. If
  /// it holds a `$param` or an `$expr`, this takes those problems back, adds a Binding and returns true.
  bool bind(const FieldSpec& field, std::size_t offset, std::size_t problems);
  std::string readInstancePath(const FieldSpec& field);
  Value readNamedData(std::string_view wanted);
  /// Whether these fields are laid over others: they are an override's, or those of a prefab node.
  bool overlays() const;
  void readVector(const FieldSpec& field);
  void readObject(const FieldSpec& object);
  void readPath(const FieldSpec& field);
  void readMaterials();
  Value readComponents();
  void readScripts();
  void checkTypeName(std::string_view type, std::size_t at);
  /// Whether the field is allowed here. If not, it is reported and skipped.
  bool admits(const FieldSpec& field, std::size_t at);
  void claimSource(Source source, std::size_t at);
  void warnOfIdleMembers(const FieldSpec& object, const GivenFields& given, std::size_t kind);

  BasicFieldReader<Input>& reader_;
  FieldWriter out_;
  FieldList rows_;
  Given by_;
  typename BasicFieldReader<Input>::Mark start_{};
};

extern template class BasicNodeFieldReader<Scanner>;
extern template class BasicNodeFieldReader<ValueScanner>;
using NodeFieldReader = BasicNodeFieldReader<Scanner>;

}  // namespace diorama
