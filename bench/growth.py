"""Runs each command at two sizes, for each thing that there can be more of, and compares time and memory.

Alone: python3 bench/growth.py PROGRAM [--scale S] [CASE...], where a CASE is any part of a case's name.
"""
import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import report

SUMMARY = "each command at two sizes, for each thing that there can be more of"
FACTOR = 10
MOST_TIME, MOST_MEMORY = 15, 12
# A shorter time than this is mostly noise, so it counts as this much.
LEAST_SECONDS = 0.02
MAIN, PREFAB = "main.scene.json", "prefab.scene.json"

Json = Mapping[str, object]
BOX: Json = {"mesh": {"kind": "box"}}


class Project:
    """A folder that a case fills."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.write("diorama.project.json", {})

    def write(self, path: str, content: Json | str) -> None:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=1) + "\n")

    def scene(self, path: str, nodes: Json, **top: object) -> None:
        self.write(path, {**top, "nodes": nodes})

    def instance(self, path: str, overrides: Json) -> None:
        self.scene(path, {"i": {"prefab": PREFAB, "overrides": overrides}})


def boxes(n: int, stem: str = "n", **fields: object) -> dict[str, Json]:
    return {f"{stem}{i}": {**BOX, "position": [i % 100, 0, i // 100], **fields} for i in range(n)}


def added(node: Json, **fields: object) -> Json:
    return {**node, **fields}


def each(n: int, fields: Json, stem: str = "n") -> dict[str, Json]:
    return {f"{stem}{i}": fields for i in range(n)}


def link(*addresses: str) -> Json:
    references = [{"$ref": address} for address in addresses]
    fields: Json = {"to": references[0]} if len(references) == 1 else {"all": references}
    return {"components": {"Link": fields}}


def linked(p: Project, path: str, nodes: Json) -> None:
    p.write("link.lua", 'return { fields = { to = { type = "ref" }, all = { type = "any" }, speed = 1 } }')
    p.scene(path, nodes, scripts={"Link": "link.lua"})


# Inputs. Each has a group "g" or an instance "i" in MAIN, for the commands that take an address.

def siblings(p: Project, n: int) -> None:
    p.scene(MAIN, {"g": {"children": boxes(n)}})


def depth(p: Project, n: int) -> None:
    node: Json = BOX
    for i in range(min(n // 2, 250)):
        node = {**BOX, "children": {f"n{i}": node}}
    p.write(MAIN, json.dumps({"nodes": {"g": node}}))


def comments(p: Project, n: int) -> None:
    nodes = "".join(f'    // Above {i}.\n    "n{i}": {{"mesh": {{"kind": "box"}}}}, // After {i}.\n' for i in range(n))
    p.write(MAIN, f'{{"nodes": {{\n  "g": {{"children": {{\n{nodes}  }}}}\n}}}}\n')


def references(p: Project, n: int) -> None:
    linked(p, MAIN, {"g": {"children": {f"n{i}": link(f"n{(i + 1) % n}") for i in range(n)}},
                     **{f"m{i}": link(f"n{i}") for i in range(n)}})


def references_in_one_node(p: Project, n: int) -> None:
    linked(p, MAIN, {"g": {"children": {**boxes(n), "inner": link(*(f"m{i}" for i in range(n)))}},
                     "outer": link(*(f"n{i}" for i in range(n))), **boxes(n, "m")})


def warnings(p: Project, n: int) -> None:
    p.scene(MAIN, {"g": {"children": {f"street_lamp_{i}": added(link(f"street_light_{i}"), positon=1) for i in range(n)}}})


def overrides(p: Project, n: int) -> None:
    p.scene(PREFAB, {"g": {"children": boxes(n)}})
    p.instance(MAIN, each(n, {"scale": 2, "material": {"color": "#f00"}}))


def nested_overrides(p: Project, n: int) -> None:
    p.scene("inner.scene.json", boxes(n))
    p.scene(PREFAB, {"g": {"prefab": "inner.scene.json", "overrides": each(n, {"scale": 3})}})
    p.instance(MAIN, each(n, {"scale": 2}, "g/n"))


def overridden_references(p: Project, n: int) -> None:
    linked(p, PREFAB, {"g": {"children": boxes(n, components={"Link": {"speed": 2}})}})
    p.instance(MAIN, {f"n{i}": link(f"i/n{(i + 1) % n}") for i in range(n)})


def removed_parts(p: Project, n: int) -> None:
    linked(p, PREFAB, {"g": {"children": {**boxes(n), **{f"m{i}": link(f"n{i}") for i in range(n)}}}})
    p.instance(MAIN, each(n, {"removed": True}))


def nodes_under_parts(p: Project, n: int) -> None:
    p.scene(PREFAB, {"g": {"children": boxes(n)}})
    p.instance(MAIN, {f"n{i}": {"children": {f"added{i}": BOX}} for i in range(n)})


def former_keys(p: Project, n: int) -> None:
    p.scene(PREFAB, {"g": {"children": {f"r{i}": added(BOX, was=[f"n{i}"]) for i in range(n)}}})
    p.instance(MAIN, {**each(n, {"scale": 2}), **each(n // 2, {"visible": False}, "r")})


def stale_overrides(p: Project, n: int) -> None:
    p.scene(PREFAB, {"g": {"children": boxes(n, "street_lamp_")}})
    p.instance(MAIN, each(n, {"scale": 2}, "street_light_"))


def instances(p: Project, n: int) -> None:
    p.scene(PREFAB, {"g": {"children": boxes(3)}})
    use = {"prefab": PREFAB, "overrides": {"n0": {"scale": 2}, "g": {"scale": 2}}}
    p.scene(MAIN, {"i": use, **each(n, use, "i")})


def prefabs(p: Project, n: int) -> None:
    p.scene(PREFAB, {"g": {"children": boxes(3)}})
    for i in range(n):
        p.scene(f"prefabs/p{i}.scene.json", {"i": {"prefab": f"../{PREFAB}", "overrides": {"n0": {"scale": 2}}}})
    p.scene(MAIN, {"i": {"prefab": PREFAB, "overrides": {"n0": {"scale": 3}}},
                   **{f"p{i}": {"prefab": f"prefabs/p{i}.scene.json"} for i in range(n)}})


def missing_files(p: Project, n: int) -> None:
    for i in range(n):
        p.write(f"textures/{i}.webp", "x")
    p.scene(MAIN, {f"n{i}": added(BOX, material={"map": f"textures/{i}.png"}) for i in range(n)})


def moved_files(p: Project, n: int) -> None:
    for i in range(n):
        p.scene(f"new/p{i}.scene.json", {"a": BOX})
    p.write("diorama.project.json", {"moved": {f"old/p{i}.scene.json": f"new/p{i}.scene.json" for i in range(n)}})
    p.scene(MAIN, {f"n{i}": {"prefab": f"old/p{i}.scene.json"} for i in range(n)})


def followers(p: Project, n: int) -> None:
    p.scene(MAIN, {"g": {"children": boxes(n)}, **boxes(n, "car", components={"FollowPath": {"path": {"$ref": "g"}}})})


def spawns_under_parts(p: Project, n: int) -> None:
    p.scene(PREFAB, boxes(n))
    p.write("sow.lua", f"return {{attach = function() for k = 0, {n - 1} do game.spawn({{}}, game.find('i/n' .. k)) end end}}")
    p.scene(MAIN, {"i": {"prefab": PREFAB, "components": {"Sow": {}}}}, scripts={"Sow": "sow.lua"})


def spinning_parts(p: Project, n: int) -> None:
    p.scene(PREFAB, boxes(n, components={"Spin": {}}))
    p.instance(MAIN, {})


Input = Callable[[Project, int], None]


@dataclass(frozen=True)
class Case:
    """`prepare` fills a project and returns the command's arguments."""
    name: str
    prepare: Callable[[Project, int], Sequence[str]]
    status: int = 0
    size: int = 300


def words_of(fill: Input) -> str:
    return fill.__name__.replace("_", " ")


def command(line: str, *inputs: Input, status: int = 0) -> Iterator[Case]:
    """In `line`, MAIN and PREFAB stand for those files."""
    arguments = [{"MAIN": MAIN, "PREFAB": PREFAB}.get(word, word) for word in line.split()]
    for fill in inputs:
        def prepare(p: Project, n: int, fill: Input = fill) -> Sequence[str]:
            fill(p, n)
            return arguments
        yield Case(f"{line}: {words_of(fill)}", prepare, status)


def patch(what: str, op: Callable[[int], Json], *inputs: Input) -> Iterator[Case]:
    for fill in inputs:
        def prepare(p: Project, n: int, fill: Input = fill) -> Sequence[str]:
            fill(p, n)
            p.write("ops.jsonl", "".join(json.dumps(op(i)) + "\n" for i in range(n)))
            return ["patch", MAIN, "ops.jsonl"]
        yield Case(f"patch, {what}: {words_of(fill)}", prepare)


def merge(what: str, versions: Callable[[int], Sequence[Json]], *, of_overrides: bool, status: int = 0) -> Iterator[Case]:
    """`versions` gives the nodes, or the overrides of one instance, of the base, ours and theirs."""
    def write(p: Project, n: int) -> None:
        p.scene(PREFAB, {f"r{i}": added(BOX, was=[f"n{i}"]) for i in range(n)})
        for name, content in zip(("base", "ours", "theirs"), versions(n)):
            if of_overrides:
                p.instance(name, content)
            else:
                p.scene(name, content)

    def merging(p: Project, n: int) -> Sequence[str]:
        write(p, n)
        return ["merge", "base", "ours", "theirs", "--path", MAIN]

    def comparing(p: Project, n: int) -> Sequence[str]:
        write(p, n)
        return ["diff", "base", "theirs", "--path", MAIN]

    subject = f"{what} of {'overrides' if of_overrides else 'nodes'}"
    yield Case(f"merge: {subject}", merging, status)
    # An override that follows its part's rename is no difference.
    yield Case(f"diff: {subject}", comparing, 0 if of_overrides and what == "renames" else 1)


def set_op(address: str, field: str, value: object, **more: object) -> Json:
    return {"op": "set", "address": address, "field": field, "value": value, **more}


def cases() -> Iterator[Case]:
    groups = (siblings, depth, comments, references, references_in_one_node, warnings)
    overridden = (overrides, nested_overrides, overridden_references, removed_parts, nodes_under_parts, former_keys,
                  instances, prefabs)
    for line in ("tree MAIN", "query MAIN", "save MAIN -o out.scene.json", "save MAIN --keyed -o out.json",
                 "pack MAIN -o out.pack", "export MAIN -o out.glb"):
        yield from command(line, *groups, *overridden)
    yield from command("check MAIN", *groups, *overridden, stale_overrides, moved_files, followers)
    yield from command("check MAIN", missing_files, status=1)
    yield from command("check .", prefabs)
    yield from command("check . --fix", former_keys, moved_files, prefabs)
    yield from command("check . --prune", former_keys, moved_files, prefabs)
    yield from command("stats MAIN --frames 3", followers, spinning_parts)
    yield from command("save MAIN --frames 2 -o out.scene.json", followers, spinning_parts, spawns_under_parts)
    yield from command("save MAIN --root g -o out.scene.json", siblings, references)
    yield from command("pick MAIN --ray 0,9,0,0,-1,0", siblings, overrides, instances)
    yield from command("render MAIN -o out.png --size 32x32", siblings, overrides, instances)
    yield from command("why MAIN i/n0 scale", overrides, former_keys)
    yield from command("uses PREFAB", instances, prefabs)
    yield from command("uses PREFAB n0", overrides, instances, prefabs)

    yield from command("set MAIN i/n0 visible false", overrides, nodes_under_parts)
    yield from command("unset MAIN i overrides", overrides, nodes_under_parts)
    yield from command("add MAIN new {} --parent i/n0", overrides, nodes_under_parts)
    for line in ("remove MAIN g", "duplicate MAIN g", "rename MAIN g h", "extract MAIN g -o new.scene.json"):
        yield from command(line, *groups)
    yield from command("move MAIN g --parent m0", references)
    for line in ("duplicate MAIN i", "duplicate MAIN i/g", "rename MAIN i j", "rename PREFAB g h", "apply MAIN i",
                 "unpack MAIN i", "extract MAIN i -o new.scene.json", "extract PREFAB g -o new.scene.json"):
        yield from command(line, *overridden)
    yield from command("extract PREFAB g -o new.scene.json --dry-run", overrides)
    yield from command("mv PREFAB moved/prefab.scene.json", instances, prefabs)
    yield from command("mv prefabs moved/prefabs", prefabs)

    yield from patch("set", lambda i: set_op(f"n{i}", "scale", 2), siblings, references)
    yield from patch("set", lambda i: set_op(f"i/n{i}", "position.1", 2), overrides, nodes_under_parts)
    yield from patch("set", lambda i: set_op(f"i/n{i}", "components.Link.speed", 3), overridden_references)
    yield from patch("set", lambda i: set_op(f"i{i}/n1", "scale", 2), instances)
    yield from patch("unset", lambda i: {"op": "unset", "address": f"i/n{i}", "field": "scale"}, overrides)
    yield from patch("add", lambda i: {"op": "add", "key": f"a{i}", "node": BOX}, siblings, references, overrides)
    yield from patch("add instances", lambda i: {"op": "add", "node": {"prefab": PREFAB}}, instances)
    yield from patch("add under parts", lambda i: {"op": "add", "key": f"a{i}", "node": BOX, "parent": f"i/n{i}"}, overrides)
    yield from patch("remove", lambda i: {"op": "remove", "address": f"n{i}"}, siblings, references)
    yield from patch("remove", lambda i: {"op": "remove", "address": f"i/n{i}"}, overrides)
    yield from patch("duplicate", lambda i: {"op": "duplicate", "address": f"n{i}"}, siblings, references)
    yield from patch("move", lambda i: {"op": "move", "address": f"n{i}"}, siblings, references)
    yield from patch("rename", lambda i: {"op": "rename", "key": f"n{i}", "to": f"r{i}"}, siblings, references)
    yield from patch("replace", lambda i: {"op": "replace", "address": f"n{i}", "node": {}}, siblings, references)
    yield from patch("paste", lambda i: {"op": "paste", "text": '{"nodes": {"n0": {}}}'}, siblings, references)
    yield from patch("undo", lambda i: {"op": "undo"} if i % 2 else {"op": "remove", "address": f"n{i}"}, references)
    yield from patch("set in a prefab", lambda i: set_op(f"n{i}", "scale", 2, file=PREFAB), overrides)
    yield from patch("add in a prefab", lambda i: {"op": "add", "key": f"a{i}", "node": BOX, "file": PREFAB}, overrides)
    yield from patch("rename in a prefab", lambda i: {"op": "rename", "key": f"n{i}", "to": f"r{i}", "file": PREFAB}, overrides)

    for of_overrides in (False, True):
        yield from merge("fields", lambda n: [each(n, {"scale": 1}, "r"), each(n, {"scale": 2}, "r"),
                                              each(n, {"scale": 1, "visible": False}, "r")], of_overrides=of_overrides)
        yield from merge("conflicts", lambda n: [each(n, {"scale": scale}, "r") for scale in (1, 2, 3)],
                         of_overrides=of_overrides, status=1)
        yield from merge("additions", lambda n: [{}, each(n, {"scale": 2}), each(n, {"visible": False}, "r")],
                         of_overrides=of_overrides)
    yield from merge("renames", lambda n: [boxes(n), boxes(n, scale=2), {
        f"r{i}": added(node, was=[key]) for i, (key, node) in enumerate(boxes(n).items())}], of_overrides=False)
    yield from merge("renames", lambda n: [each(n, {"scale": 1}), each(n, {"scale": 2}), each(n, {"scale": 1}, "r")],
                     of_overrides=True)
    yield from merge("removals", lambda n: [boxes(n), boxes(n, scale=2), {}], of_overrides=False, status=1)
    yield from merge("removals", lambda n: [{}, each(n, {"scale": 2}, "r"), each(n, {"removed": True}, "r")],
                     of_overrides=True, status=1)


@dataclass(frozen=True)
class Cost:
    seconds: float
    kilobytes: int
    status: int


def measure(program: Path, case: Case, n: int, most_seconds: int) -> Cost:
    """Processor time and peak memory. A run that grows too fast is stopped, so that it cannot swamp the machine."""
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds + 1))
        resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with tempfile.TemporaryDirectory() as folder:
        arguments = case.prepare(Project(Path(folder)), n)
        child = subprocess.Popen([program, *arguments], cwd=folder, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL, preexec_fn=limit)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, child.returncode)


def run(program: Path, chosen: Iterable[Case], failures: list[str], scale: float = 1) -> Iterator[report.Row]:
    """Two rows for each case. One that ends with a wrong status is also added to `failures`."""
    for case in chosen:
        n = round(case.size * scale)
        small = measure(program, case, n, 60)
        allowed = MOST_TIME * max(small.seconds, LEAST_SECONDS)
        large = measure(program, case, FACTOR * n, int(2 * allowed) + 1)
        if small.status != case.status or (large.status != case.status and large.seconds < allowed):
            failures.append(f"growth of {case.name} (status {small.status} and {large.status})")
        for what, ratio, most in (("time", large.seconds / max(small.seconds, LEAST_SECONDS), MOST_TIME),
                                  ("memory", large.kilobytes / small.kilobytes, MOST_MEMORY)):
            yield report.Row(peer="diorama", group="growth", workload=case.name, measure=f"{what}_ratio",
                             value=ratio, unit="ratio", atMost=most)


def main() -> int:
    parser = argparse.ArgumentParser(description=SUMMARY)
    parser.add_argument("program", type=lambda path: Path(shutil.which(path) or path).resolve())
    parser.add_argument("names", nargs="*", metavar="CASE", help="parts of the names of the cases to run")
    parser.add_argument("--scale", type=float, default=1, help="multiplies both sizes")
    arguments = parser.parse_intermixed_args()
    chosen = [case for case in cases() if not arguments.names or any(name in case.name for name in arguments.names)]
    failures: list[str] = []
    missed = False
    rows = run(arguments.program, chosen, failures, arguments.scale)
    for time, memory in zip(rows, rows):
        over = time["value"] > MOST_TIME or memory["value"] > MOST_MEMORY
        missed = missed or over
        print(f"{time['value']:6.1f}× time {memory['value']:5.1f}× memory  {time['workload']}{'  MISSED' if over else ''}",
              flush=True)
    for failure in failures:
        print(f"failed: {failure}", file=sys.stderr)
    return 1 if missed or failures else 0


if __name__ == "__main__":
    sys.exit(main())
