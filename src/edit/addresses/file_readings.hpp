/// The ways in which a file's addresses can be read.
///
/// Choices, arguments and swaps decide which file an instance has, so one address may lead to several nodes.
/// A tool that rewrites addresses, or drops what they rely on, must consider each.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "edit/addresses/cell_window.hpp"
#include "edit/file_view.hpp"

namespace diorama {

/// A file as one configuration has it.
struct FileReading {
  std::shared_ptr<Configuration> configuration;
  FileView view;
};

/// A path or a `parent` that a `$param` or an `$expr` gives as a plain string, which no tool can rewrite.
struct ComputedName {
  DefId def = kNoDef;
  /// The path from the node to the form.
  FieldPath at;
  const FieldSpec* field = nullptr;
  std::string text;
};

/// It lasts for one operation: a commit makes it stale.
class FileReadings {
 public:
  explicit FileReadings(Library& library) : library_(library) {}
  /// Also tries the choices of these files first, so that the files below them are read as those have them.
  FileReadings(Library& library, std::span<SourceFile* const> users);

  /// The standard reading, then one for each choice of the file's sets, and then those that its users ask
  /// for.
  const std::vector<FileReading>& of(SourceFile& file);
  /// Those in which the text at this place is in force. There is at least one. Until the next call, they
  /// have the parts of the cells that `address` leads into.
  std::vector<const FileReading*> at(SourceFile& file, DefId def, const FieldPath& path,
                                     std::string_view address = {});
  /// Each once, by any reading.
  std::vector<ComputedName> computedNames(SourceFile& file);

 private:
  using Configurations = std::vector<std::shared_ptr<Configuration>>;

  const Configurations& triedChoices(SourceFile& file);

  Library& library_;
  CellWindow window_{library_};
  std::map<const SourceFile*, Configurations> tried_;
  std::map<const SourceFile*, std::vector<FileReading>> readings_;
};

/// Like FileView::trace. If the address enters an instance that a choice adds, and another choice is in
/// force, it names nothing, but the trace goes on to the nodes that it would name.
Target traceThroughChoices(const FileView& view, std::string_view address, AddressTrace& trace);
/// The template of the node that a step names, as its own file has it; null if it is no instance.
const Template* templateAt(Library& library, const AddressTrace::Step& step);

}  // namespace diorama
