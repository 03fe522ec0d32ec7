// What needs no open game.
#include <diorama/merge.hpp>
#include <diorama/threads.hpp>

#include "values.hpp"

namespace diorama::python {
namespace {

SceneVersion versionAt(const std::string& path) { return {unwrap(diskFiles()->read(path)), path}; }

template <class Item>
py::list describeEach(const std::vector<Item>& items) {
  py::list described;
  for (const Item& item : items) described.append(py::make_tuple(item.text(), toPython(item.toJson())));
  return described;
}

py::tuple mergeFiles(const std::string& base, const std::string& ours, const std::string& theirs,
                     const std::string& prefer) {
  const OnConflict choice = prefer == "ours"     ? OnConflict::TakeOurs
                            : prefer == "theirs" ? OnConflict::TakeTheirs
                                                 : OnConflict::Mark;
  const MergedScene merged = unwrap(
      withoutGil([&] { return mergeScenes(versionAt(base), versionAt(ours), versionAt(theirs), choice); }));
  return py::make_tuple(py::bytes(merged.bytes), describeEach(merged.conflicts), toPython(merged.warnings));
}

}  // namespace

void bindFiles(py::module_& module) {
  module.def("diff", [](const std::string& before, const std::string& after) {
    return describeEach(unwrap(withoutGil([&] { return diffScenes(versionAt(before), versionAt(after)); })));
  });
  module.def("merge", mergeFiles);
  module.def("write_file", [](const std::string& path, const std::string& bytes) {
    unwrap(withoutGil([&] { return writeFile(path, bytes); }));
  });
  module.def("set_thread_budget", setThreadBudget);
}

}  // namespace diorama::python
