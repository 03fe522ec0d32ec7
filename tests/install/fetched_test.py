"""A project that takes Diorama from a git URL, with FetchContent."""
import unittest

from support import SOURCE, ProjectTest, attempt


class Fetched(ProjectTest):
    def test_embed_builds_from_a_local_git_url(self):
        # This is the one build with make. Larger unity sources have their headers read fewer times.
        self.check_embed(f"-DDIORAMA_URL={self.snapshot().as_uri()}", "-DCMAKE_UNITY_BUILD=ON",
                         "-DCMAKE_UNITY_BUILD_BATCH_SIZE=32", CMAKE_GENERATOR="Unix Makefiles")

    def test_a_component_that_cannot_be_built_is_explained(self):
        outcome = attempt("cmake", "-S", SOURCE, "-B", self.work / "script", "-G", "Ninja",
                          "-DDIORAMA_COMPONENTS=script;sound", **self.without_gl_or_lua)
        self.assertNotEqual(outcome.returncode, 0)
        self.assertIn("diorama::script needs what was not found: lua5.4-c++.", outcome.stdout)
        self.assertIn('Diorama has no component "sound"', outcome.stdout)


if __name__ == "__main__":
    unittest.main()
