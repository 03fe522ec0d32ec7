"""Turns measurements into Markdown tables, to print or to put into the manual."""
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypedDict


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


# Peer, workload and measure.
Key = tuple[str, str, str]
Rows = dict[Key, Row]
Lines = Iterator[list[str]]

CITY, SMALL_CITY, FLAT, PLAIN, VARIED = "city10000", "city1000", "flat", "plain", "varied"
PEER_NAMES = {"usd": "OpenUSD", "entt": "EnTT", "embree": "Embree", "assimp": "assimp", "three": "three.js",
              "godot": "Godot 4"}
ENTT_FRAME: Key = ("entt", CITY, "frame_100pct_wall")
NO_FIGURE = "–"

# Title, workload, measure, peer, and the peer's measure.
AGAINST_PEERS = [
    ("city: load", CITY, "load_wall", "usd", "load_wall"),
    ("city: load, whole process", CITY, "process_wall", "usd", "load_wall"),
    ("city: bytes a node", CITY, "rss_per_node", "usd", "rss_per_node"),
    ("city: frame, 1% moved", CITY, "frame_1pct_wall", "entt", "frame_1pct_wall"),
    ("city: frame, all moved", CITY, "frame_100pct_wall", "entt", "frame_100pct_wall"),
    ("city: read every matrix", CITY, "read_all_wall", "entt", "frame_100pct_wall"),
    ("city: prefab edit", CITY, "prefab_edit_wall", "usd", "prefab_edit_wall"),
    ("city: save", CITY, "save_wall", "usd", "save_wall"),
    ("city: 100,000 rays", CITY, "pick_100000_rays_wall", "embree", "pick_100000_rays_wall"),
    ("flat: load", FLAT, "load_wall", "usd", "load_wall"),
    ("flat: load, whole process", FLAT, "process_wall", "usd", "load_wall"),
    ("models: load together", "models", "load_wall", "assimp", "load_wall"),
    ("models: load one by one", "models", "load_singly_wall", "assimp", "load_wall"),
    ("small city: software frame, 720p", SMALL_CITY, "frame_720p_wall", "three", "frame_720p_wall"),
    ("100,000 Spin aspects: frame", "spin100000", "frame_wall", "entt", "frame_wall"),
]

# Title, Diorama's measure, EnTT's and Godot's.
WRITTEN_OUT = [
    ("load", "load_wall", "create_wall", "load_wall"),
    ("bytes a node, text included", "rss_per_node", "rss_per_node", "rss_per_node"),
    ("the same after picks and frames", "rss_per_node_running", "", ""),
    ("first pick", "first_pick_wall", "", ""),
    ("frame, 1% moved", "frame_1pct_wall", "frame_1pct_wall", "frame_1pct_wall"),
    ("frame, all moved", "frame_100pct_wall", "frame_100pct_wall", "frame_100pct_wall"),
    ("the same, then read every matrix", "frame_100pct_and_read_wall", "", ""),
]

# Title, workload and measure.
RUN_TIME = [
    ("open and close a scene of 100 nodes beside the plain city", PLAIN, "small_scene_beside_wall"),
    ("move 100,000 nodes", FLAT, "move_100000_wall"),
    ("recolour 100,000 nodes", FLAT, "recolour_100000_wall"),
    ("read 100,000 colours", FLAT, "read_colour_100000_wall"),
    ("add a component to 100,000 nodes", FLAT, "add_component_100000_wall"),
    ("a frame of 100,000 aspects that move their node", FLAT, "aspects_100000_wall"),
    ("spawn 100,000 boxes from one definition", FLAT, "spawn_100000_wall"),
    ("the same, each with its own position in the definition", FLAT, "spawn_placed_100000_wall"),
    ("the same, each with its own scale, so that none shares a definition", FLAT, "spawn_distinct_100000_wall"),
    ("send and deliver a million events to 100,000 components (group `events`)", FLAT, "send_1000000_wall"),
]
EDITS = [
    ("city: first pick", CITY, "first_pick_wall"),
    ("city: one edit", CITY, "edit_wall"),
    ("city: one undo", CITY, "undo_wall"),
    ("flat: one edit", FLAT, "edit_wall"),
    ("flat: one undo", FLAT, "undo_wall"),
]

# Title and measure, for the small city and the one ten times its size.
CITY_GROWTH = [
    ("load", "load_wall"),
    ("bytes a node", "rss_per_node"),
    ("frame, none moved", "frame_0pct_wall"),
    ("edit", "edit_wall"),
    ("spawn", "spawn_wall"),
    ("removal", "remove_wall"),
    ("100,000 rays", "pick_100000_rays_wall"),
    ("address lookup", "find_wall"),
]

SHAPES = {
    "turned10000000": "every node turned and scaled, 10 million",
    "moving_parts10000000": "a part moves in every instance, 10 million",
    "overridden10000000": "an override on every part, 10 million",
    "many_prefabs1000000": "10,000 different prefabs, 1 million",
    "chains1024000": "chains 256 deep, 1 million",
    "wide1000000": "one parent, 1 million",
}
SHAPE_MEASURES = {"load": "load", "bytes_a_node": "bytes a node", "frame": "frame", "edit": "edit",
                  "spawn_and_remove": "spawn and removal", "pick": "pick", "find": "lookup"}

# Title, workload, and the measures that the title lists. A measure is a pattern, and its largest match counts.
FEATURES = [
    ("city: batches", CITY, "batches"),
    ("flat: batches", FLAT, "batches"),
    ("a still frame; its upload", CITY, "draw_0pct_wall upload_0pct"),
    ("a frame with 1% moved; its upload", CITY, "draw_1pct_wall upload_1pct"),
    ("a frame with all moved", CITY, "draw_100pct_wall"),
    ("cull and submit with a creeping camera; with `--no-batch`", CITY,
     "cull_and_submit_wall cull_and_submit_no_batch_wall"),
    ("the same after a cut, which lists every instance again", CITY,
     "cull_and_submit_after_cut_wall cull_and_submit_after_cut_no_batch_wall"),
    ("share of the triangles drawn", CITY, "triangle_share"),
    ("share of the pixels that levels of detail change, small city", SMALL_CITY, "pixels_changed_by_detail"),
    ("a software frame with 1,024 point lights", "lamps1024", "frame_720p_wall"),
    ("the town at night: a software frame with no effect", "town", "effect_none_wall"),
    ("the same with the sky; ambient occlusion; bloom", "town",
     "effect_sky_wall effect_occlusion_wall effect_bloom_wall"),
    ("the same with the shadows of eight point lights", "town", "effect_point_shadows_wall"),
    ("the same with a blended canal; a canal of glass", "town", "effect_blending_wall effect_glass_wall"),
    ("1,000 foxes: a frame; with submission", "foxes1000", "animated_frame_wall animated_frame_and_submit_wall"),
    ("add, duplicate, move or replace: the slowest", CITY, "(add|duplicate|move|replace)_wall"),
    ("a colour argument on each block ÷ the same by an override: load; memory; batches", CITY,
     "one_argument_load_ratio one_argument_memory_ratio one_argument_batches_ratio"),
    ("the same, passed on to ten lamps, ÷ ten overrides", CITY,
     "passed_argument_load_ratio passed_argument_memory_ratio passed_argument_batches_ratio"),
    ("switching a block's variant; ÷ the same in the small city", CITY, "switch_wall switch_growth"),
    ("a layer of 1,000 overrides ÷ the city: load; memory", CITY, "layer_load_ratio layer_memory_ratio"),
    ("the same over the flat scene", FLAT, "layer_load_ratio layer_memory_ratio"),
    ("city: rename", CITY, "rename_wall"),
    ("flat: rename", FLAT, "rename_wall"),
    ("10,000 Lua aspects ÷ a bare Lua loop", "spin10000", "lua_over_bare"),
    ("5,000 falling boxes: a frame; ÷ the same in bare Bullet", "boxes5000", "falling_frame falling_over_bullet"),
    ("a frame once they are asleep", "boxes5000", "sleeping_frame_wall"),
    ("opening and one frame ÷ the same with no physics: with no collider; with one on each lamp", CITY,
     "no_collider_start_ratio collider_start_ratio"),
    ("a frame with an event that none of 100,000 components hears", FLAT, "unheard_event_wall"),
    ("100,000 positions from an array, and a frame; ÷ the same in C++", FLAT, "positions_in_python_wall python_over_cpp"),
    ("the warehouse: a labelled picture in a data set; one `render` process ÷ that", "warehouse",
     "picture_wall process_over_picture"),
    ("a picture by Blender's Eevee ÷ that", "warehouse", "eevee_over_picture"),
    ("a sample that is also varied, with 100 frames of physics", "warehouse", "varied_sample_wall"),
    ("memory at sample 10,000 ÷ at sample 1,000", "warehouse", "memory_growth"),
    ("a game's frame with 1% moved; with 1,000 idle selectors", CITY,
     "game_frame_1pct_wall game_frame_1pct_1000_selectors_wall"),
    ("a frame with 0; 1; 100 clients, each watching ten moving nodes", CITY,
     "frame_1pct_0_clients_wall frame_1pct_1_clients_wall frame_1pct_100_clients_wall"),
    ("a frame's bytes for ten moving nodes; for a still frame", CITY, "bytes_watching_10 bytes_still_frame"),
    ("opening the city, first frame included, ÷ the load", CITY, "editor_open_over_load"),
    ("select, expand, drag, undo and a brush's step ÷ the same in a hundredth of the city: the worst", CITY,
     "editor_.*_over_hundredth"),
    ("a stroke of 10,000 instances; an instance of it ÷ one of a stroke of 1,000", CITY,
     "editor_stroke_10000_wall editor_stroke_instance_10000_over_1000"),
    ("diff; merge of the flat scene ÷ its load", FLAT, "diff_over_load merge_over_load"),
    ("the same merge with conflicts ÷ the load", FLAT, "merge_conflicts_over_load"),
    ("growth of diff; merge for ten times the file", FLAT, "diff_growth merge_growth"),
    ("a rename that rewrites 1,000 scenes ÷ `check`", "project1000", "rename_to_check"),
    ("ten million spawns and removals ÷ the first million: time; memory", "churn", "ten_million_growth memory_growth"),
]

# Title and measure of the flight through the land.
STREAMING = [
    ("cells in range", "cells_in_range"),
    ("the memory that they need, with the scene's own text and the renderer's tables", "memory_in_range"),
    ("the most memory during the flight ÷ that", "memory_over_range"),
    ("frames in which a cell came or went", "cell_changes"),
    ("a step of the game: the median", "median_step_wall"),
    ("the worst", "worst_step_wall"),
    ("culling and submitting: the median", "median_draw_wall"),
    ("the same after a cell has come or gone", "draw_after_change_wall"),
    ("the worst frame of those", "worst_draw_wall"),
    ("opening, up to the first picture", "first_frame_wall"),
    ("the same with 100 cells in the file, and as many in range", "first_frame_100_cells_wall"),
    ("what each further cell adds", "first_frame_for_each_cell_wall"),
    ("cells with 16 MB of images each: the worst frame of the renderer", "worst_painted_draw_wall"),
    ("the same when each is uploaded at once", "worst_painted_draw_at_once_wall"),
    ("cells that are all nested in one prefab: the worst step", "worst_nested_step_wall"),
]

# Title and workload of the scenes that the group `gpu` draws, and its measures.
GPU_SCENES = [("the town, playing", "town"), ("the town at night, playing", "night"), ("the city", CITY), ("flat", FLAT)]
GPU_MEASURES = {"gpu_frame_wall": "a frame", "gpu_frame_all_moved_wall": "all moved",
                "gpu_frame_full_detail_wall": "no levels of detail", "gpu_first_frame_wall": "the first frame"}

# The README's rows: title, peer, workload, and the measure of opening the city.
HEADLINES = [
    ("Diorama, from two prefabs", "diorama", CITY, "load_wall"),
    ("Diorama, every node written out", "diorama", PLAIN, "load_wall"),
    ("the same, no two transforms alike", "diorama", VARIED, "load_wall"),
    ("EnTT, built in memory", "entt", CITY, "create_wall"),
    ("OpenUSD, from two prefabs", "usd", CITY, "load_wall"),
    ("Godot 4, from two prefabs", "godot", CITY, "load_wall"),
]

# Title, workload and peer.
LEVELS = [
    ("Godot's occlusion rooms", "rooms", "godot"),
    ("Godot's 3D platformer", "platformer", "godot"),
    ("the USD Working Group's intent-vfx", "vfx", "usd"),
]


class Table(NamedTuple):
    """Only the lines that were measured. In a page, the table follows the line `<!-- bench: NAME -->`."""
    name: str
    header: list[str]
    lines: list[list[str]]


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def figure(row: Row | None) -> str:
    if not row:
        return NO_FIGURE
    if row["unit"] == "ms" and row["value"] < 0.1:
        return f"{number(row['value'] * 1000)} µs"
    return number(row["value"]) + {"count": "", "ratio": "×"}.get(row["unit"], " " + row["unit"])


def quotient(above: Row, below: Row) -> float:
    return above["value"] / below["value"] if below["value"] else float("inf")


def ratio(above: Row | None, below: Row | None) -> str:
    return f"{number(quotient(above, below))}×" if above and below else NO_FIGURE


def headline_lines(rows: Rows) -> Lines:
    for title, peer, workload, opening in HEADLINES:
        if (peer, workload, opening) in rows:
            measures = (opening, "rss_per_node", "frame_100pct_wall", "frame_100pct_and_read_wall")
            yield [title, *(figure(rows.get((peer, workload, measure))) for measure in measures)]


def peer_lines(rows: Rows) -> Lines:
    for title, workload, measure, peer, peer_measure in AGAINST_PEERS:
        ours, theirs = rows.get(("diorama", workload, measure)), rows.get((peer, workload, peer_measure))
        if ours:
            yield [title, figure(ours), f"{PEER_NAMES[peer]} {figure(theirs)}", ratio(theirs, ours)]


def level_lines(rows: Rows) -> Lines:
    for title, workload, peer in LEVELS:
        theirs = rows.get((peer, workload, "load_wall"))
        if ours := rows.get(("diorama", workload, "load_wall")):
            yield [title, *(figure(rows.get(("diorama", workload, measure))) for measure in ("nodes", "import_wall")),
                   figure(ours), f"{PEER_NAMES[peer]} {figure(theirs)}", ratio(theirs, ours)]


def written_out_lines(rows: Rows) -> Lines:
    for title, measure, entt_measure, godot_measure in WRITTEN_OUT:
        plain, varied = (rows.get(("diorama", workload, measure)) for workload in (PLAIN, VARIED))
        entt, godot = rows.get(("entt", CITY, entt_measure)), rows.get(("godot", CITY, godot_measure))
        if plain:
            yield [title, *map(figure, (plain, varied, entt, godot)), ratio(entt, plain), ratio(godot, plain)]


def run_time_lines(rows: Rows) -> Lines:
    for title, workload, measure in RUN_TIME:
        if ours := rows.get(("diorama", workload, measure)):
            yield [title, figure(ours), ratio(ours, rows.get(ENTT_FRAME))]


def edit_lines(rows: Rows) -> Lines:
    for title, workload, measure in EDITS:
        if ours := rows.get(("diorama", workload, measure)):
            yield [title, figure(ours)]


def city_growth_lines(rows: Rows) -> Lines:
    for title, measure in CITY_GROWTH:
        small, large = (rows.get(("diorama", workload, measure)) for workload in (SMALL_CITY, CITY))
        if small and large:
            yield [title, figure(small), ratio(large, small)]


def shape_lines(rows: Rows) -> Lines:
    for workload, title in SHAPES.items():
        if ("diorama", workload, "load") in rows:
            yield [title, *(f"{figure(rows['diorama', workload, measure])} "
                            f"({figure(rows['diorama', workload, measure + '_growth'])})" for measure in SHAPE_MEASURES)]


def feature_lines(rows: Rows) -> Lines:
    for title, workload, patterns in FEATURES:
        candidates = [row for row in rows.values() if "group" in row and row["workload"] == workload]
        matches = [[row for row in candidates if re.fullmatch(pattern, row["measure"])] for pattern in patterns.split()]
        if all(matches):
            largest = [max(match, key=lambda row: row["value"]) for match in matches]
            yield [title, largest[0]["group"], "; ".join(map(figure, largest))]


def streaming_lines(rows: Rows) -> Lines:
    for title, measure in STREAMING:
        if ours := rows.get(("diorama", "land", measure)):
            yield [title, figure(ours), ratio(ours, rows.get(ENTT_FRAME)) if ours["unit"] == "ms" else NO_FIGURE]


def gpu_lines(rows: Rows) -> Lines:
    for title, workload in GPU_SCENES:
        if ("diorama", workload, "gpu_frame_wall") in rows:
            yield [title, *(figure(rows.get(("diorama", workload, measure))) for measure in GPU_MEASURES)]


def tables(rows: Rows) -> list[Table]:
    """The tables of the README and the manual."""
    return [Table(name, header, list(lines(rows))) for name, header, lines in [
        ("headlines", ["", "open", "memory a node", "move every block", "the same, then read every matrix"],
         headline_lines),
        ("peers", ["measure", "Diorama", "peer", "peer ÷ Diorama"], peer_lines),
        ("levels", ["level", "nodes", "import", "open", "open in the peer", "peer ÷ Diorama"], level_lines),
        ("written-out", ["measure", "plain", "varied", "EnTT", "Godot", "EnTT ÷ plain", "Godot ÷ plain"],
         written_out_lines),
        ("run-time", ["measure", "Diorama", "÷ EnTT's frame with all moved"], run_time_lines),
        ("edits", ["measure", "Diorama"], edit_lines),
        ("city-growth", ["measure", "small city", "city ÷ small city"], city_growth_lines),
        ("shapes", ["shape, nodes", *SHAPE_MEASURES.values()], shape_lines),
        ("streaming", ["measure", "Diorama", "÷ EnTT's frame with all moved"], streaming_lines),
        ("gpu", ["scene", *GPU_MEASURES.values()], gpu_lines),
        ("features", ["measure", "group", "value"], feature_lines),
    ]]


def group_table(rows: Rows) -> Table:
    """Every measure of the groups, by its own name, but for the points of the flight's chart."""
    return Table("groups", ["group", "workload", "measure", "value"],
                 [[row["group"], row["workload"], row["measure"], figure(row)] for row in rows.values()
                  if "group" in row and row["workload"] != "flight"])


def markdown(table: Table) -> str:
    """With its columns lined up, for a terminal."""
    lines = [table.header, *table.lines]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def update_page(page: Path, measured: Iterable[Table]) -> None:
    """Replaces each line of the page's tables by the measured one with the same title, and adds those that are new."""
    text = page.read_text(encoding="utf-8")
    for table in measured:
        found = re.search(rf"<!-- bench: {table.name} -->\n\|.*\n\|.*\n((?:\|.*\n)*)", text)
        if not found:
            continue
        by_title = {line.split("|")[1].strip(): line for line in found[1].splitlines(keepends=True)}
        by_title.update({cells[0]: f"| {' | '.join(cells)} |\n" for cells in table.lines})
        text = text[:found.start(1)] + "".join(by_title.values()) + text[found.end(1):]
    page.write_text(text, encoding="utf-8")
