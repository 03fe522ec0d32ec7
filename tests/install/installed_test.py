"""What `cmake --install` gives, after it has been moved to another folder."""
import gzip
import json
import os
import re
import subprocess
import time
import unittest

from screen import Screen
from support import BUILD, SOURCE, ProjectTest, attempt, run

LOADER = "core document assets compose world edit"


class Installed(ProjectTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("cmake", "--install", BUILD, "--prefix", cls.work / "first")
        cls.prefix = (cls.work / "first").rename(cls.work / "moved here")
        cls.diorama = cls.prefix / "bin/diorama"
        cls.finds = f"-DCMAKE_PREFIX_PATH={cls.prefix}"
        cls.commands = re.findall(r"(?m)^  ([a-z]+) ", run(cls.diorama, "--help"))

    def test_nothing_leads_back_to_the_checkout(self):
        for file in self.prefix.rglob("*.cmake"):
            self.assertNotIn(str(SOURCE), file.read_text(), file)
        for program in (self.prefix / "bin").iterdir():
            self.assertNotRegex(run("readelf", "--dynamic", program), "R(UN)?PATH")

    def test_init_render_and_edit(self):
        project = self.work / "project"
        run(self.diorama, "init", project, "--no-git")
        run(self.diorama, "render", "main.scene.json", "-o", "main.png", "--size", "64x36", cwd=project)
        with Screen(self.work, 800, 600) as screen:
            run(self.diorama, "edit", "main.scene.json", "--screenshot", "editor.png", cwd=project,
                DISPLAY=screen.display, QT_QPA_PLATFORM="xcb", XDG_CONFIG_HOME=project, XDG_DATA_HOME=project,
                XDG_CACHE_HOME=project)
        for name in ["main.png", "editor.png"]:
            self.assertEqual((project / name).read_bytes()[:4], b"\x89PNG")

    def test_import_finds_its_converter(self):
        (self.work / "sail.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n")
        run(self.diorama, "import", "sail.obj", "-o", "sails", cwd=self.work)
        self.assertEqual(json.loads(run(self.diorama, "stats", self.work / "sails/sail.glb"))["meshes"], 1)

    @unittest.skipUnless(os.environ["DIORAMA_PYTHON"], "the Python package is not built")
    def test_the_python_package(self):
        program = "import diorama; print(len(diorama.Game().open('street.scene.json')), diorama.__file__)"
        folder = self.prefix / "lib/python3/dist-packages"
        self.assertEqual(run(os.environ["DIORAMA_PYTHON"], "-c", program, cwd=SOURCE / "examples/first", PYTHONPATH=folder),
                         f"7 {folder}/diorama/__init__.py\n")

    def test_the_editor_tells_its_version_with_no_display(self):
        self.assertEqual(run(self.prefix / "bin/diorama-editor", "--version", DISPLAY="", WAYLAND_DISPLAY=""),
                         run(self.diorama, "--version").replace("diorama", "diorama-editor"))

    def test_desktop_entry_is_valid(self):
        self.assertEqual(run("desktop-file-validate", self.prefix / "share/applications/diorama.desktop"), "")

    def test_man_pages_have_every_command_and_option(self):
        self.assertIn("render", self.commands)
        pages = {file.name: gzip.decompress(file.read_bytes()).decode()
                 for file in (self.prefix / "share/man/man1").iterdir()}
        for name, page in pages.items():
            self.assertEqual(run("mandoc", "-T", "lint", "-W", "error", text=page), "", name)
        for program in (self.prefix / "bin").iterdir():
            self.assertIn(f"{program.name}.1.gz", pages)
        for command in self.commands:
            self.assertIn(f"diorama\\-{command} (1)", pages["diorama.1.gz"])
            shown = re.sub(".\b", "", run("mandoc", "-T", "utf8", text=pages[f"diorama-{command}.1.gz"]))
            options = re.findall(r"(?m)^  (?:-., )?(--[a-z-]+)", run(self.diorama, command, "--help"))
            self.assertIn("--json", options)
            self.assertLessEqual(set(options), set(shown.split()), command)

    def complete_in_bash(self, *words):
        script = ('source "$0"; compopt() { echo "$2"; }; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1));'
                  '_diorama "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return run("bash", "-c", script, self.prefix / "share/bash-completion/completions/diorama", "diorama",
                   *words).split()

    def test_bash_completion(self):
        self.assertCountEqual(self.complete_in_bash(""), self.commands + ["help"])
        self.assertEqual(self.complete_in_bash("ren"), ["rename", "render"])
        self.assertEqual(self.complete_in_bash("render", "--no-s"), ["--no-shadows"])
        self.assertEqual(self.complete_in_bash("render", "-o", ""), ["default"])
        self.assertEqual(self.complete_in_bash("render", "--project", ""), ["dirnames"])
        self.assertEqual(self.complete_in_bash("render", "--size", ""), [])

    def test_fish_completion(self):
        def complete(line):
            file = self.prefix / "share/fish/vendor_completions.d/diorama.fish"
            offers = run("fish", "--no-config", "-c", "source $argv[1]; complete -C $argv[2]", file, line,
                         cwd=SOURCE / "examples/first", HOME=self.work)
            return [offer.split("\t")[0] for offer in offers.splitlines()]

        self.assertCountEqual(complete("diorama "), self.commands)
        self.assertEqual(complete("diorama render --no-sh"), ["--no-shadows"])
        self.assertEqual(complete("diorama render stree"), ["street.scene.json"])
        self.assertEqual(complete("diorama render --size "), [])

    def test_zsh_completion(self):
        def complete(line):
            return run("zsh", "-f", SOURCE / "tests/install/complete.zsh", self.prefix / "share/zsh/site-functions",
                       line, cwd=SOURCE / "examples/first")

        self.assertIn("<diorama render >", complete("diorama rend"))
        self.assertIn("<diorama render --no-shadows >", complete("diorama render --no-sh"))
        self.assertIn("<diorama render --range 1:2 street.scene.json >", complete("diorama render --range 1:2 str"))

    def find(self, request, **environment):
        folder = self.work / ("components without" if environment else "components")
        return attempt("cmake", "-S", SOURCE / "tests/install/components", "-B", folder, "-G", "Ninja", self.finds,
                       f"-DREQUEST={request}", **environment).stdout

    def test_components(self):
        self.assertIn(f"[plugin {LOADER} runtime project import godot assimp physics script render bridge], render TRUE",
                      self.find("1 REQUIRED"))
        self.assertIn("[plugin]", self.find("COMPONENTS plugin"))
        self.assertIn("[core document assets compose world render]", self.find("COMPONENTS render"))
        self.assertIn(f"[{LOADER} project import godot]", self.find("COMPONENTS godot"))
        self.assertIn(f"[{LOADER} project import assimp]", self.find("COMPONENTS assimp"))
        self.assertIn('Diorama has no component "sound"', self.find("COMPONENTS edit sound"))
        self.assertIn("found []", self.find("2"))

    def test_components_whose_libraries_are_missing(self):
        def find(request):
            return self.find(request, **self.without_gl_or_lua)

        self.assertIn(f"[plugin {LOADER} runtime project import godot assimp physics]", find("REQUIRED"))
        self.assertIn(f"[{LOADER}], render FALSE", find("COMPONENTS edit OPTIONAL_COMPONENTS render"))
        refused = find("COMPONENTS edit render")
        self.assertIn("diorama::render needs what was not found: epoxy.", refused)
        self.assertIn("found []", refused)

    def test_embed(self):
        self.check_embed(self.finds)

    def test_a_plugin_loads_into_the_command_line_and_into_a_users_program(self):
        plugin = self.build(SOURCE / "examples/plugin", self.finds, **self.without_gl_or_lua) / "libpulse.so"
        scene = self.work / "steps.scene.json"
        scene.write_text('{"nodes": {"up": {"make": {"fn": "stairs", "args": {"steps": 3}}}}}')
        self.assertEqual(json.loads(run(self.diorama, "stats", scene, "--plugin", plugin))["meshes"], 3)
        self.assertEqual(run(self.build(SOURCE / "tests/install/host", self.finds) / "host", plugin), "stairs\n")

    def test_the_cpp_template_runs_as_a_program_and_as_a_plugin(self):
        run(self.diorama, "init", self.work / "hop", "--template", "cpp", "--no-git")
        project = self.build(self.work / "hop", self.finds).parent
        # It first lands after 0.7 s, and then every 2 * 6 / 9.81 s.
        self.assertEqual(run(project / "build/game", cwd=project), "The ball hopped 4 times.\n")
        ball = run(self.diorama, "query", "main.scene.json", "ball", "--trust", "--frames", "300", cwd=project)
        self.assertEqual(json.loads(ball)["components"]["Hopper"]["hops"], 4)

    def test_a_host_draws_a_scene_in_its_own_window(self):
        program = self.build(SOURCE / "examples/window", self.finds) / "window"
        scene = self.work / "red.scene.json"
        scene.write_text(json.dumps({"env": {"background": "#00f"},
                                     "nodes": {"box": {"mesh": {"kind": "box"}, "material": {"color": "#f00"}}}}))
        with Screen(self.work, 960, 540) as screen:
            window = subprocess.Popen([program, scene], env=os.environ | {"DISPLAY": screen.display})
            for _ in range(1000):
                colours = screen.colours()
                bar = colours[51, 51, 51] + colours[255, 153, 0]
                if bar == 960 * 12 or window.poll() is not None:
                    break
                time.sleep(0.1)
            window.terminate()
            window.wait()
        self.assertEqual(bar, 960 * 12, "the host's own drawing")
        self.assertGreater(colours[0, 0, 255], 960 * 540 / 2)
        self.assertGreater(sum(count for (red, _, blue), count in colours.items() if red > 2 * blue), 960 * 540 / 20)


if __name__ == "__main__":
    unittest.main()
