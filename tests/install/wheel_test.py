"""`pip install` from a git URL."""
import os
import shutil
import unittest

from support import SOURCE, ProjectTest, run


class Wheel(ProjectTest):
    def test_it_works_with_the_checkout_gone(self):
        repository, python = self.snapshot(), os.environ["DIORAMA_PYTHON"]
        # With the flags of the preset `release`, and paths that are relative to pip's clone, ccache has every object.
        options = f"-DCMAKE_COMPILE_WARNING_AS_ERROR={os.environ['DIORAMA_WARNING_AS_ERROR']}"
        (self.work / "tmp").mkdir()
        run(python, "-m", "pip", "install", "--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir", "--target",
            self.work / "site", f"git+{repository.as_uri()}", TMPDIR=self.work / "tmp", CCACHE_BASEDIR=self.work / "tmp",
            CMAKE_ARGS=options)
        shutil.rmtree(repository)
        project = shutil.copytree(SOURCE / "examples/warehouse", self.work / "warehouse")
        run(python, "generate.py", "out", "2", cwd=project, PYTHONPATH=self.work / "site")
        self.assertEqual((project / "out/sheet.png").read_bytes()[:4], b"\x89PNG")
        self.assertTrue((self.work / "site/diorama/_core.pyi").exists() and (self.work / "site/diorama/py.typed").exists())
        modules = [path.relative_to(SOURCE / "python") for path in (SOURCE / "python/diorama").rglob("*.py")]
        self.assertEqual([module for module in modules if not (self.work / "site" / module).exists()], [])


if __name__ == "__main__":
    unittest.main()
