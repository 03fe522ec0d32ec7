/// @file
/// What every importer shares: short transforms, model files, and writing into a folder that people have
/// edited since. Link `diorama::import`.
///
/// ```
/// const auto made = convertGodot("platformer");
/// if (!made) return fail(made.error());
/// if (const auto report = writeImport(*made, "game")) std::puts(report->text().c_str());
/// ```
#pragma once

#include <array>
#include <cstddef>
#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// Hears what an import is doing, and how far it is. `total` is 0 when that is not known.
using ImportProgress = std::function<void(std::string_view activity, std::size_t done, std::size_t total)>;

/// How a later import knows a node or a file again: by its id, else by its path, else by the path's last
/// name.
struct SourceIdentity {
  /// What the source keeps through a move or a rename; "" if it has no such thing.
  std::string id;
  /// Its place in the source, with `/` between the names.
  std::string path;
};

/// What an importer has made, before any of it is written. Paths start at the import's folder, and use `/`.
struct Conversion {
  /// Names the source, the same way on every machine, such as `the Godot project "Racer"`. A file that came
  /// from a source of another name is never replaced.
  std::string source;
  /// The scene to open first.
  std::string mainScene;
  /// Whether the folder becomes a project's root, unless it is in a project already.
  bool isProject = false;
  /// Scenes, whose names end in `.scene.json`, and material files.
  std::map<std::string, Value> documents;
  /// Other files that the importer made, with their bytes.
  std::map<std::string, std::string> files;
  /// Files to copy unchanged, each with its path on disk.
  std::map<std::string, std::string> copies;
  /// What the nodes of each scene stand for, by their keys. In a later import, each keeps the key that it has
  /// now, unless the source renames it.
  std::map<std::string, std::map<std::string, SourceIdentity>> identities;
  /// What the files stand for, by their paths, which they keep in a later import. Leave out a file that
  /// something other than a document names, such as a model's buffer.
  std::map<std::string, SourceIdentity> fileIdentities;
  /// How many things of each kind were brought over, by a plural such as "lights".
  std::map<std::string, std::size_t> brought;
  /// The places in the source of what was not, by a plural such as "particles".
  std::map<std::string, std::vector<std::string>> leftOut;
  /// Warnings about what is missing or broken in the source.
  Diagnostics warnings;
};

/// What `writeImport` did. Paths start at the working folder.
struct ImportReport {
  std::string mainScene;
  /// As in the Conversion.
  std::map<std::string, std::size_t> brought;
  /// As in the Conversion.
  std::map<std::string, std::vector<std::string>> leftOut;
  /// The files that are new, or that only the source had changed.
  std::vector<std::string> written;
  /// Those of `written` that an earlier import had made.
  std::vector<std::string> replaced;
  /// The files that now hold both the source's changes and the edits since the last import.
  std::vector<std::string> merged;
  /// The files that an earlier import of this source made and this one did not. They stay.
  std::vector<std::string> obsolete;
  /// The Conversion's, and an `import-conflict` for each change of the source's that an edit kept out.
  Diagnostics warnings;

  /// For people: the main scene's path on the first line, and then the counts. It has no warnings.
  std::string text() const;
  /// As `diorama import --json` prints it.
  Value toJson() const;
};

/// Writes a conversion into a folder, which it makes if need be. Where the folder holds an earlier import, it
/// merges the source's changes with the edits made since, and an edit wins a conflict. It fails with
/// `file-exists`, and writes nothing, if a file that is not from this source is in the way.
Result<ImportReport> writeImport(const Conversion& conversion, const std::string& folder,
                                 const ImportProgress& progress = {});

/// A matrix as the fields of nodes, with short numbers and without defaults.
struct Placement {
  /// An object with `position`, `eulerAngles` and `scale`, for the node itself.
  Value node;
  /// Null, unless the matrix is sheared, which one node cannot be. Then the node needs a new parent with
  /// these fields.
  Value parent;
};

/// Splits a matrix into the fields of nodes. `rows` is the upper three rows of a matrix, as in an Affine. Its
/// numbers must be finite.
Placement placementOf(const std::array<double, 12>& rows);

/// The number with at most five decimals, which as a length is a hundredth of a millimetre. A float gets no
/// more digits than it needs.
double shortNumber(double number);

/// A `.glb` file with one node, named after the mesh, which draws it. The mesh must be sealed.
Result<std::string> encodeGlb(const std::shared_ptr<const Mesh>& mesh);

}  // namespace diorama
