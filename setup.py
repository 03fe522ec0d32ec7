"""Lets pip build the Python package, by way of CMake."""
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        folder = ROOT / "build" / f"wheel-{sys.implementation.cache_tag}"
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=Release", "-DDIORAMA_PYTHON=ON",
                        "-DDIORAMA_PROGRAMS=OFF", "-DDIORAMA_INSTALL=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG",
                        f"-DPython_EXECUTABLE={sys.executable}", *shlex.split(os.environ.get("CMAKE_ARGS", ""))],
                       check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        subprocess.run(["cmake", "--build", folder, "--target", "diorama_python", "--parallel", jobs], check=True)
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "python/diorama" / target.name, target)


setup(version=re.findall(r'DIORAMA_VERSION "(.+)"', (ROOT / "include/diorama/version.hpp").read_text())[0],
      ext_modules=[Extension("diorama._core", sources=[])],
      cmdclass={"build_ext": BuildWithCMake})
