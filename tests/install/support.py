"""What the tests of users' projects share."""
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["DIORAMA_BUILD"])


def attempt(*words, cwd=None, text="", **environment):
    """Runs a program on `text`, with standard error in its `stdout`."""
    return subprocess.run([str(word) for word in words], cwd=cwd, input=text, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, env=os.environ | {k: str(v) for k, v in environment.items()})


def run(*words, **options):
    """The output of a program that must succeed."""
    outcome = attempt(*words, **options)
    if outcome.returncode != 0:
        raise AssertionError(f"{outcome.args} ended with {outcome.returncode}:\n{outcome.stdout}")
    return outcome.stdout


class ProjectTest(unittest.TestCase):
    """Works in a folder of the build tree, whose name stays the same from run to run so that ccache can help."""

    @classmethod
    def setUpClass(cls):
        cls.work = BUILD / "tests/install" / cls.__name__
        shutil.rmtree(cls.work, ignore_errors=True)
        # pkg-config as it is on a machine with no GL and no Lua.
        modules = cls.work / "modules"
        modules.mkdir(parents=True)
        for folder in run("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":"):
            for file in Path(folder).glob("*.pc"):
                if not re.match("lua|epoxy|egl|gl(?!ib)|opengl|Qt", file.name) and not (modules / file.name).exists():
                    shutil.copy(file, modules)
        cls.without_gl_or_lua = {"PKG_CONFIG_LIBDIR": modules}

    def snapshot(self):
        """A repository of the files as they are now, committed or not."""
        repository = self.work / "diorama.git"
        run("git", "init", "--quiet", "--bare", repository)
        git = ["git", f"--git-dir={repository}", f"--work-tree={SOURCE}", "-c", "user.name=Test", "-c", "user.email="]
        run(*git, "add", "--all", cwd=SOURCE)
        run(*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=Snapshot")
        return repository

    def build(self, project, *options, **environment):
        """Builds a copy of one of the checkout's projects, with the system's default linker."""
        source = shutil.copytree(project, self.work / self._testMethodName / project.name)
        run("cmake", "-S", source, "-B", source / "build", *options, **environment)
        run("cmake", "--build", source / "build", "--parallel", os.environ.get("JOBS", os.cpu_count()))
        return source / "build"

    def check_embed(self, *options, **environment):
        """examples/embed builds, and works, with no GL, Qt or Lua."""
        built = self.build(SOURCE / "examples/embed", "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed", *options,
                           **self.without_gl_or_lua, **environment)
        self.assertNotRegex((built / "CMakeCache.txt").read_text(), "(?i)\\b(lua|epoxy|opengl|qt6|boost|cli11)")
        libraries = run("ldd", built / "lift")
        self.assertIn("libsimdjson", libraries)
        self.assertNotRegex(libraries, "lib(epoxy|E?GL|OpenGL|Qt|lua|assimp)")

        scene = shutil.copytree(SOURCE / "examples/first", built / "first") / "street.scene.json"
        before = scene.read_text()
        self.assertEqual(run(built / "lift", scene, "lamp1"), "lamp1 is 1 m up.\n")
        self.assertEqual(scene.read_text(), before.replace("[-2, 0, 0]", "[-2, 1, 0]"))
