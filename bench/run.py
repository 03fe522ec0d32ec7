"""Measures Diorama beside its peers in one run, and prints the figures as Markdown tables."""
import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import chart
import growth
import report
import targets
from workloads import as_diorama, as_godot, as_usd, with_parameters

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PAGES = (ROOT / "README.md", ROOT / "docs/reference/benchmarks.md")
DIORAMA = BUILD / "release/diorama"
GROUP_PROGRAM = BUILD / "release/diorama_bench"
SCENES = BUILD / "bench/scenes"
PEERS = BUILD / "peers"
GODOT = PEERS / "godot/godot"
USD_PYTHON = BUILD / "usd/bin/python"
SIZES = (1000, 10000)
PEER_PACKAGES = ("openusd=25.11", "entt=3.16")

SCENE_GROUPS = {
    "city": "the city at two sizes, beside OpenUSD, EnTT and Embree",
    "flat": "100,000 boxes with no prefabs, beside OpenUSD",
}
# Real levels, by their workloads' names: the source, and the scene in it that the peer opens.
PROJECTS = ROOT.parent / "shared/projects"
GODOT_LEVELS = {"rooms": ("godot/occlusion-rooms", "node_3d.tscn"), "platformer": ("godot/demo-platformer", "game.tscn")}
USD_LEVELS = {"vfx": "usd/intent-vfx/scenes/simpleAssetScene.usd"}
# The groups that run several times, in turns with their peers.
REPEATED_GROUPS = (*SCENE_GROUPS, "running", "imported")
# The harnesses of peers/ that run beside a group, with their arguments.
PEER_RUNS: dict[str, list[tuple[str | int | Path, ...]]] = {
    "models": [("assimp", ROOT.parent / "shared/models")],
    "city": [("usd", SCENES, SIZES[1]), ("entt", SIZES[1]), ("embree", SIZES[1])],
    "flat": [("usd", SCENES, "flat")],
    "imported": [("stage", workload, PROJECTS / stage) for workload, stage in USD_LEVELS.items()],
    "pictures": [],
    "effects": [],
    "python": [],
    "running": [("entt", SIZES[1])],
    "events": [("entt", SIZES[1])],
    "spin": [("entt_spin",)],
    "streaming": [("entt", SIZES[1])],
    "uploads": [("entt", SIZES[1])],
}


def say(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


def all_groups() -> dict[str, str]:
    listed = ""
    if GROUP_PROGRAM.exists():
        listed = subprocess.run([GROUP_PROGRAM, "--list"], check=True, capture_output=True, text=True).stdout
    return {**SCENE_GROUPS, "growth": growth.SUMMARY, "imported": "real levels, imported, beside Godot and OpenUSD",
            **dict(line.split("\t") for line in listed.splitlines())}


def build_peers() -> None:
    if not (PEERS / "env/include/pxr").exists():
        if shutil.which("micromamba"):
            say(f"installing {' and '.join(PEER_PACKAGES)} from conda-forge into {PEERS / 'env'}")
            subprocess.run(["micromamba", "create", "-y", "-q", "-p", PEERS / "env", "--override-channels",
                            "-c", "conda-forge", *PEER_PACKAGES], check=True, stdout=sys.stderr)
        else:
            say("OpenUSD and EnTT are left out: put micromamba on PATH, and they are installed under build/")
    source = ROOT / "bench/peers"
    subprocess.run(["cmake", "-S", source, "-B", PEERS / "bin", "-G", "Ninja"], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", PEERS / "bin"], check=True, stdout=sys.stderr)


def unpack_godot() -> bool:
    """Whether Godot is there afterwards."""
    if not GODOT.exists():
        say(f"unpacking Godot 4 from Debian unstable into {GODOT.parent}")
        subprocess.run([ROOT / "bench/peers/godot/unpack.sh", GODOT.parent], check=False, stdout=sys.stderr)
    if not GODOT.exists():
        say("Godot is left out: it could not be unpacked")
    return GODOT.exists()


class Measurements:
    """The least value of each measure, and the commands that failed."""

    def __init__(self) -> None:
        self.rows: report.Rows = {}
        self.failures: list[str] = []

    def add(self, row: report.Row) -> None:
        key = row["peer"], row["workload"], row["measure"]
        if key not in self.rows or row["value"] < self.rows[key]["value"]:
            self.rows[key] = row

    def output_of(self, command: Sequence[object]) -> str:
        words = [str(word) for word in command]
        done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode != 0:
            self.failures.append(f"{' '.join(words)} (status {done.returncode})")
        return done.stdout

    def run(self, command: Sequence[object], **labels: str) -> None:
        for line in self.output_of(command).splitlines():
            self.add(cast(report.Row, {**labels, **json.loads(line)}))

    def run_scene(self, workload: str, address: str) -> None:
        """`diorama bench`, and the time of a whole process that opens the scene and prints one node."""
        scene = SCENES / f"{workload}.scene.json"
        self.run([DIORAMA, "bench", scene], peer="diorama", workload=workload)
        frame, read = (self.rows.get(("diorama", workload, name)) for name in ("frame_100pct_wall", "read_all_wall"))
        if frame and read:
            self.add(report.Row(peer="diorama", workload=workload, measure="frame_100pct_and_read_wall",
                                value=frame["value"] + read["value"], unit="ms"))
        for _ in range(3):
            start = time.perf_counter()
            if self.output_of([DIORAMA, "query", scene, address]):
                elapsed = (time.perf_counter() - start) * 1000
                self.add(report.Row(peer="diorama", workload=workload, measure="process_wall", value=elapsed, unit="ms"))

    def run_godot(self, blocks: int) -> None:
        as_godot.write(SCENES / "godot", blocks)
        self.run([GODOT, "--headless", "--no-header", "--path", SCENES / "godot",
                  "-s", ROOT / "bench/peers/godot/bench.gd", "--", blocks])

    def run_import(self, workload: str, source: Path) -> None:
        """The time of a whole process that imports into an empty folder, and `diorama bench` on the result."""
        folder = SCENES / "imported" / workload
        shutil.rmtree(folder, ignore_errors=True)
        start = time.perf_counter()
        printed = self.output_of(["env", f"DIORAMA_PYTHON={USD_PYTHON}", DIORAMA, "import", source, "-o", folder])
        elapsed = (time.perf_counter() - start) * 1000
        if printed:
            self.add(report.Row(peer="diorama", workload=workload, measure="import_wall", value=elapsed, unit="ms"))
            self.run([DIORAMA, "bench", printed.splitlines()[0]], peer="diorama", workload=workload)

    def run_imported(self, with_peers: bool) -> None:
        if not PROJECTS.exists():
            say("the group imported is skipped: ../shared is absent")
            return
        for workload, (project, scene) in GODOT_LEVELS.items():
            self.run_import(workload, PROJECTS / project)
            if with_peers and unpack_godot():
                copy = SCENES / "godot-levels" / workload
                if not copy.exists():
                    shutil.copytree(PROJECTS / project, copy)
                    subprocess.run([GODOT, "--headless", "--path", copy, "--import"], capture_output=True, check=False)
                # Godot complains of each script and sound that these copies of the projects lack.
                self.run([GODOT, "--headless", "--no-header", "--path", copy,
                          "-s", ROOT / "bench/peers/godot/level.gd", "--", workload, f"res://{scene}"])
        for workload, stage in USD_LEVELS.items():
            if USD_PYTHON.exists():
                self.run_import(workload, PROJECTS / stage)
            else:
                say("the USD level is left out: `./dev test` installs OpenUSD, if micromamba is on PATH")

    def run_python(self, with_peers: bool) -> None:
        with_blender = with_peers and shutil.which("blender") is not None
        if with_peers and not with_blender:
            say("Blender is left out: install the package blender to measure it too")
        self.run(["env", f"PYTHONPATH={BUILD / 'release/python'}", "/usr/bin/python3", "-B", ROOT / "bench/in_python.py",
                  DIORAMA, SCENES, *(["--blender"] if with_blender else [])], group="python")
        ours, theirs = (self.rows.get(("diorama", "flat", f"positions_in_{name}_wall")) for name in ("python", "cpp"))
        if ours and theirs:
            self.add(report.Row(peer="diorama", workload="flat", measure="python_over_cpp", unit="ratio", group="python",
                                value=report.quotient(ours, theirs), atMost=1.5))

    def run_group(self, group: str, with_peers: bool) -> None:
        if group == "city":
            for size in SIZES:
                self.run_scene(f"city{size}", f"block{size - 1}/lamp3/cap")
        elif group == "flat":
            self.run_scene("flat", "box99999")
        elif group == "imported":
            self.run_imported(with_peers)
        elif group == "growth":
            for row in growth.run(DIORAMA, growth.cases(), self.failures):
                self.add(row)
        else:
            self.run([GROUP_PROGRAM, SCENES, group], group=group)
        for name, *arguments in PEER_RUNS.get(group, []):
            program = PEERS / "bin" / str(name)
            if with_peers and program.exists() and (group != "imported" or PROJECTS.exists()):
                self.run([program, *arguments])
        if group == "python":
            self.run_python(with_peers)
        if with_peers and group == "pictures":
            self.run(["xvfb-run", "-a", "node", ROOT / "bench/peers/three.js", SCENES, SIZES[0]])


def parse_arguments(groups: dict[str, str]) -> argparse.Namespace:
    listing = "\n".join(f"  {name:12} {summary}" for name, summary in groups.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, epilog=f"groups:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="what to measure (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="fresh processes for city, flat and running (default: 3)")
    alone_or_kept = parser.add_mutually_exclusive_group()
    alone_or_kept.add_argument("--no-peers", action="store_true", help="measure Diorama alone")
    alone_or_kept.add_argument("--write-docs", action="store_true",
                               help="put the figures into the tables of the README and the manual")
    parser.add_argument("--targets", action="store_true", help="also compare the figures with the project's targets")
    arguments = parser.parse_args()
    for group in set(arguments.groups) - set(groups):
        parser.error(f"there is no group {group}; choose from {', '.join(groups)}")
    return arguments


def main() -> int:
    groups = all_groups()
    arguments = parse_arguments(groups)
    chosen = arguments.groups or list(groups)
    with_peers = not arguments.no_peers and any(group in PEER_RUNS for group in chosen)
    SCENES.mkdir(parents=True, exist_ok=True)
    as_diorama.write(SCENES, SIZES)
    if "running" in chosen:
        as_diorama.write_without_prefabs(SCENES, SIZES[1])
    if "prefabs" in chosen:
        with_parameters.write(SCENES, SIZES)
    if with_peers and any(group in SCENE_GROUPS for group in chosen):
        as_usd.write(SCENES, SIZES)
    if with_peers:
        build_peers()

    measured = Measurements()
    for group in chosen:
        # Diorama and its peers take turns, so that a busy moment on the machine does not fall on one alone.
        for run in range(arguments.runs if group in REPEATED_GROUPS else 1):
            say(f"{group}, run {run + 1}")
            measured.run_group(group, with_peers)
        if group == "running" and with_peers and unpack_godot():
            say("Godot")
            measured.run_godot(SIZES[1])

    results = SCENES.parent / "results.jsonl"
    results.write_text("".join(json.dumps(row) + "\n" for row in measured.rows.values()))
    tables = report.tables(measured.rows)
    printed = [report.group_table(measured.rows), *tables, *([targets.table(measured.rows)] if arguments.targets else [])]
    print("\n".join(report.markdown(table) for table in printed if table.lines))
    if arguments.write_docs:
        for page in PAGES:
            report.update_page(page, tables)
    picture = SCENES.parent / "benchmarks.svg"
    picture.write_text(chart.svg(measured.rows), encoding="utf-8")
    if "streaming" in chosen and ("diorama", "flight", "memory_0") in measured.rows:
        for folder in [SCENES.parent, *([ROOT / "docs/images"] if arguments.write_docs else [])]:
            (folder / "flight.svg").write_text(chart.flight_svg(measured.rows), encoding="utf-8")
    say(f"every figure is in {results}, and the chart in {picture}")
    for failure in measured.failures:
        say(f"failed: {failure}")
    return 1 if measured.failures else 0


if __name__ == "__main__":
    sys.exit(main())
