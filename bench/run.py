"""Measures Diorama beside OpenUSD, EnTT and Embree in one run, and prints the ratios against their targets."""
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
import report
from workloads import as_diorama, as_usd

BUILD = Path(__file__).resolve().parent.parent / "build"
DIORAMA = BUILD / "release/diorama"
GROUP_PROGRAM = BUILD / "release/diorama_bench"
SCENES = BUILD / "bench/scenes"
PEERS = BUILD / "peers"
SIZES = (1000, 10000)
PEER_PACKAGES = ("openusd=25.11", "entt=3.16")

SCENE_GROUPS = {
    "city": "the city at two sizes, beside OpenUSD, EnTT and Embree",
    "flat": "100,000 boxes with no prefabs, beside OpenUSD",
}
# The harnesses of peers/ that run beside a group, with their arguments.
PEER_RUNS: dict[str, list[tuple[str | int | Path, ...]]] = {
    "models": [("assimp", BUILD.parent.parent / "shared/models")],
    "city": [("usd", SCENES, SIZES[1]), ("entt", SIZES[1]), ("embree", SIZES[1])],
    "flat": [("usd", SCENES, "flat")],
    "pictures": [],
    "spin": [("entt_spin",)],
}


def say(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


def all_groups() -> dict[str, str]:
    listed = ""
    if GROUP_PROGRAM.exists():
        listed = subprocess.run([GROUP_PROGRAM, "--list"], check=True, capture_output=True, text=True).stdout
    return {**SCENE_GROUPS, **dict(line.split("\t") for line in listed.splitlines())}


def build_peers() -> None:
    if not (PEERS / "env/include/pxr").exists():
        if shutil.which("micromamba"):
            say(f"installing {' and '.join(PEER_PACKAGES)} from conda-forge into {PEERS / 'env'}")
            subprocess.run(["micromamba", "create", "-y", "-q", "-p", PEERS / "env", "--override-channels",
                            "-c", "conda-forge", *PEER_PACKAGES], check=True, stdout=sys.stderr)
        else:
            say("OpenUSD and EnTT are left out: put micromamba on PATH, and they are installed under build/")
    source = Path(__file__).resolve().parent / "peers"
    subprocess.run(["cmake", "-S", source, "-B", PEERS / "bin", "-G", "Ninja"], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", PEERS / "bin"], check=True, stdout=sys.stderr)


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
        for _ in range(3):
            start = time.perf_counter()
            if self.output_of([DIORAMA, "query", scene, address]):
                elapsed = (time.perf_counter() - start) * 1000
                self.add(report.Row(peer="diorama", workload=workload, measure="process_wall", value=elapsed, unit="ms"))

    def run_group(self, group: str, with_peers: bool) -> None:
        if group == "city":
            for size in SIZES:
                self.run_scene(f"city{size}", f"block{size - 1}/lamp3/cap")
        elif group == "flat":
            self.run_scene("flat", "box99999")
        else:
            self.run([GROUP_PROGRAM, SCENES, group], group=group)
        for name, *arguments in PEER_RUNS.get(group, []):
            program = PEERS / "bin" / str(name)
            if with_peers and program.exists():
                self.run([program, *arguments])
        if with_peers and group == "pictures":
            self.run(["xvfb-run", "-a", "node", Path(__file__).resolve().parent / "peers/three.js", SCENES, SIZES[0]])


def parse_arguments(groups: dict[str, str]) -> argparse.Namespace:
    listing = "\n".join(f"  {name:12} {summary}" for name, summary in groups.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, epilog=f"groups:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="what to measure (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="fresh processes for city and flat (default: 3)")
    parser.add_argument("--no-peers", action="store_true", help="measure Diorama alone")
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
    if with_peers:
        as_usd.write(SCENES, SIZES)
        build_peers()

    measured = Measurements()
    for group in chosen:
        # Diorama and its peers take turns, so that a busy moment on the machine does not fall on one alone.
        for run in range(arguments.runs if group in SCENE_GROUPS else 1):
            say(f"{group}, run {run + 1}")
            measured.run_group(group, with_peers)

    results = SCENES.parent / "results.jsonl"
    results.write_text("".join(json.dumps(row) + "\n" for row in measured.rows.values()))
    print(report.tables(measured.rows))
    picture = SCENES.parent / "benchmarks.svg"
    picture.write_text(chart.svg(measured.rows), encoding="utf-8")
    say(f"every figure is in {results}, and the chart in {picture}")
    for failure in measured.failures:
        say(f"failed: {failure}")
    return 1 if measured.failures else 0


if __name__ == "__main__":
    sys.exit(main())
