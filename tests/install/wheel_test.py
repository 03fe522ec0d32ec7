"""`pip install` from a git URL."""
import os
import shutil
import unittest

from support import SOURCE, ProjectTest, run


class Wheel(ProjectTest):
    def test_it_works_with_the_checkout_gone(self):
        repository, python = self.snapshot(), os.environ["DIORAMA_PYTHON"]
        # pip clones into a folder of its own, so ccache must leave that out of the paths.
        (self.work / "tmp").mkdir()
        run(python, "-m", "pip", "install", "--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir", "--target",
            self.work / "site", f"git+{repository.as_uri()}", TMPDIR=self.work / "tmp", CCACHE_BASEDIR=self.work / "tmp")
        shutil.rmtree(repository)
        project = shutil.copytree(SOURCE / "examples/warehouse", self.work / "warehouse")
        run(python, "generate.py", "out", "2", cwd=project, PYTHONPATH=self.work / "site")
        self.assertEqual((project / "out/sheet.png").read_bytes()[:4], b"\x89PNG")
        self.assertTrue((self.work / "site/diorama/_core.pyi").exists() and (self.work / "site/diorama/py.typed").exists())
        modules = [path.relative_to(SOURCE / "python") for path in (SOURCE / "python/diorama").rglob("*.py")]
        self.assertEqual([module for module in modules if not (self.work / "site" / module).exists()], [])


if __name__ == "__main__":
    unittest.main()
