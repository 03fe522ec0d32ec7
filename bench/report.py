"""The targets, and the Markdown tables that hold measurements against them."""
from collections.abc import Iterable, Iterator
from typing import TypedDict


class Row(TypedDict, total=False):
    """The JSON line of one measurement. Only those of a group have `group`, and may have a bound."""
    peer: str
    workload: str
    measure: str
    value: float
    unit: str
    group: str
    atMost: float
    atLeast: float


# By peer, workload and measure.
Rows = dict[tuple[str, str, str], Row]
Lines = Iterator[list[str]]

CITY, SMALL_CITY, FLAT = "city10000", "city1000", "flat"
PEER_NAMES = {"usd": "OpenUSD", "entt": "EnTT", "embree": "Embree", "assimp": "assimp", "three": "three.js"}

# Title, workload, measure, peer, the peer's measure, and the first and full targets for its time over ours.
AGAINST_PEERS = [
    ("city: load", CITY, "load_wall", "usd", "load_wall", 20, 50),
    ("city: load, whole process", CITY, "process_wall", "usd", "load_wall", 20, 50),
    ("city: frame, 1% moved", CITY, "frame_1pct_wall", "entt", "frame_1pct_wall", 3, 10),
    ("city: frame, all moved", CITY, "frame_100pct_wall", "entt", "frame_100pct_wall", 1, 2),
    ("city: read every matrix", CITY, "read_all_wall", "entt", "frame_100pct_wall", 1, 1),
    ("city: prefab edit", CITY, "prefab_edit_wall", "usd", "prefab_edit_wall", 60, 200),
    ("city: save", CITY, "save_wall", "usd", "save_wall", 10, 30),
    ("city: 100,000 rays", CITY, "pick_100000_rays_wall", "embree", "pick_100000_rays_wall", 0.2, 0.5),
    ("flat: load", FLAT, "load_wall", "usd", "load_wall", 10, 20),
    ("flat: load, whole process", FLAT, "process_wall", "usd", "load_wall", 10, 20),
    ("models: load together", "models", "load_wall", "assimp", "load_wall", 1, 1),
    ("models: load one by one", "models", "load_singly_wall", "assimp", "load_wall", 1, 1),
    ("small city: software frame, 720p", SMALL_CITY, "frame_720p_wall", "three", "frame_720p_wall", 1, 1),
    ("100,000 Spin aspects: frame", "spin100000", "frame_wall", "entt", "frame_wall", 0.5, 0.5),
]

# Title, workload, measure, and the most that it may be, as a share of the city's load time.
AGAINST_LOAD = [
    ("city: first pick", CITY, "first_pick_wall", 1),
    ("city: one edit", CITY, "edit_wall", 0.01),
    ("city: one undo", CITY, "undo_wall", 0.01),
    ("flat: one edit", FLAT, "edit_wall", 0.01),
    ("flat: one undo", FLAT, "undo_wall", 0.01),
]

BYTES_A_NODE = (96, 64)

# Title, measure, and the most that it may grow from the small city to the one ten times its size.
GROWTH = [
    ("load", "load_wall", 12),
    ("bytes a node", "rss_per_node", 1.2),
    ("frame, none moved", "frame_0pct_wall", 2),
    ("edit", "edit_wall", 2),
    ("spawn", "spawn_wall", 2),
    ("removal", "remove_wall", 2),
    ("100,000 rays", "pick_100000_rays_wall", 2),
    ("address lookup", "find_wall", 2),
]


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def figure(row: Row) -> str:
    if row["unit"] == "ms" and row["value"] < 0.1:
        return f"{number(row['value'] * 1000)} µs"
    return number(row["value"]) + ("" if row["unit"] in ("count", "ratio") else " " + row["unit"])


def verdict(target: str, met: bool) -> str:
    return f"{target} {'met' if met else 'MISSED'}"


def quotient(above: Row, below: Row) -> float:
    return above["value"] / below["value"] if below["value"] else float("inf")


def peer_lines(rows: Rows) -> Lines:
    for title, workload, measure, peer, peer_measure, *targets in AGAINST_PEERS:
        ours, theirs = rows.get(("diorama", workload, measure)), rows.get((peer, workload, peer_measure))
        if ours and theirs:
            ratio = quotient(theirs, ours)
            yield [title, figure(ours), f"{PEER_NAMES[peer]} {figure(theirs)}", f"{number(ratio)}×",
                   *(verdict(f"{target}×", ratio >= target) for target in targets)]
        elif ours:
            yield [title, figure(ours), "not run", "", "", ""]
    ours, theirs = (rows.get((peer, CITY, "rss_per_node")) for peer in ("diorama", "usd"))
    if ours:
        beside = [f"OpenUSD {figure(theirs)}", f"{number(quotient(theirs, ours))}×"] if theirs else ["not run", ""]
        yield ["city: bytes a node", figure(ours), *beside,
               *(verdict(f"{limit} B", ours["value"] <= limit) for limit in BYTES_A_NODE)]


def load_lines(rows: Rows) -> Lines:
    load = rows.get(("diorama", CITY, "load_wall"))
    for title, workload, measure, limit in AGAINST_LOAD:
        ours = rows.get(("diorama", workload, measure))
        if ours and load:
            share = quotient(ours, load)
            yield [title, figure(ours), f"{share:.2%}", verdict(f"≤ {limit:.0%}", share <= limit)]


def growth_lines(rows: Rows) -> Lines:
    for title, measure, limit in GROWTH:
        small, large = (rows.get(("diorama", workload, measure)) for workload in (SMALL_CITY, CITY))
        if small and large:
            growth = quotient(large, small)
            yield [title, figure(small), figure(large), f"{number(growth)}×", verdict(f"≤ {limit}×", growth <= limit)]


def group_lines(rows: Rows) -> Lines:
    for row in rows.values():
        if "group" in row:
            verdicts = []
            if "atMost" in row:
                verdicts.append(verdict(f"≤ {number(row['atMost'])}", row["value"] <= row["atMost"]))
            if "atLeast" in row:
                verdicts.append(verdict(f"≥ {number(row['atLeast'])}", row["value"] >= row["atLeast"]))
            yield [row["group"], row["workload"], row["measure"], figure(row), ", ".join(verdicts)]


def table(header: list[str], body: Iterable[list[str]]) -> str:
    lines = [header, *body]
    if len(lines) == 1:
        return ""
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def tables(rows: Rows) -> str:
    return "\n".join(filter(None, [
        table(["measure", "Diorama", "peer", "peer ÷ Diorama", "first target", "full target"], peer_lines(rows)),
        table(["measure", "Diorama", "share of the city's load", "target"], load_lines(rows)),
        table(["growth", "101,000 nodes", "1,010,000 nodes", "ratio", "target"], growth_lines(rows)),
        table(["group", "workload", "measure", "value", "target"], group_lines(rows)),
    ]))
