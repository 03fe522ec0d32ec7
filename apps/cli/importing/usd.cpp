#include "importing/usd.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "platform.hpp"

namespace diorama::cli {
namespace {

/// Does what `python -m diorama.usd` does, but imports nothing from the current folder, and explains a module
/// that is missing. Its first argument is the folder of the program.
///
/// The package beside the program is loaded by its file. Putting its folder on the path would also put the
/// system's NumPy before that of a virtual environment.
constexpr const char* kUsdLauncher = R"python(
import sys
sys.path[:] = filter(None, sys.path)
import os
sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != os.path.realpath(".")]
import importlib.machinery, importlib.util, json, runpy

def stop(code, message):
    if "--json" in sys.argv:
        sys.exit(json.dumps(dict(severity="error", code=code, file="", line=0, column=0, message=message)))
    sys.exit("error[%s]: %s" % (code, message))

def package_beside(program):
    for folder in ("python", "../lib/python3/dist-packages"):
        package = os.path.normpath(os.path.join(program, folder, "diorama"))
        if any(os.path.exists(package + "/_core" + end) for end in importlib.machinery.EXTENSION_SUFFIXES):
            return importlib.util.spec_from_file_location("diorama", package + "/__init__.py")

python = "%s (Python %d.%d)" % (sys.executable, sys.version_info[0], sys.version_info[1])
other = ", or set DIORAMA_PYTHON to another Python"
package = package_beside(sys.argv.pop(1)) or importlib.util.find_spec("diorama")
if not package or not package.origin:
    stop("no-python", "USD needs Diorama's Python package, and there is none for " + python +
         "; install python3-diorama, or run `pip install .` in Diorama's source" + other)
if not importlib.util.find_spec("pxr"):
    stop("no-usd", "USD needs OpenUSD, which " + python +
         " lacks; run `pip install usd-core`, or install conda-forge's `openusd`" + other)
try:
    sys.modules["diorama"] = importlib.util.module_from_spec(package)
    package.loader.exec_module(sys.modules["diorama"])
    runpy.run_module("diorama.usd", run_name="__main__", alter_sys=True)
except ImportError as error:
    stop("no-python", "%s cannot load a module (%s); install python3-diorama, or run "
         "`pip install numpy pillow usd-core`%s" % (python, error, other))
except KeyboardInterrupt:
    sys.exit(130)
)python";

}  // namespace

Result<> runUsdProgram(std::vector<std::string> words) {
  const char* const chosen = std::getenv("DIORAMA_PYTHON");
  const std::string python = chosen != nullptr && *chosen != '\0' ? chosen : "python3";
  // Python 3.13 imports a module before it runs the launcher's first line.
  setenv("PYTHONSAFEPATH", "1", 1);
  words.insert(words.begin(), {python, "-c", kUsdLauncher, thisProgram().parent_path()});
  const std::error_code error = becomeProgram(std::move(words));
  return fail(
      "no-python",
      fmt::format("USD needs Python, and \"{}\" cannot be started ({}); install python3-diorama and "
                  "OpenUSD (`pip install usd-core`, or conda-forge's `openusd`), or set DIORAMA_PYTHON "
                  "to a Python that has them",
                  python, error.message()));
}

}  // namespace diorama::cli
