"""The speeds that a change to Diorama should keep. `./dev bench --targets` compares a run with them."""
from report import CITY, ENTT_FRAME, FLAT, PLAIN, SMALL_CITY, Key, Lines, Rows, Table, number, quotient

# Workload, measure, peer, the peer's measure, and the least that the peer's time may be ÷ Diorama's.
SPEED_UPS = [
    (CITY, "load_wall", "usd", "load_wall", 50),
    (CITY, "process_wall", "usd", "load_wall", 80),
    (CITY, "frame_1pct_wall", "entt", "frame_1pct_wall", 10),
    (CITY, "frame_100pct_wall", "entt", "frame_100pct_wall", 2),
    (CITY, "read_all_wall", "entt", "frame_100pct_wall", 1),
    (CITY, "prefab_edit_wall", "usd", "prefab_edit_wall", 200),
    (CITY, "save_wall", "usd", "save_wall", 30),
    (CITY, "pick_100000_rays_wall", "embree", "pick_100000_rays_wall", 0.5),
    (FLAT, "load_wall", "usd", "load_wall", 40),
    (FLAT, "process_wall", "usd", "load_wall", 40),
    ("rooms", "load_wall", "godot", "load_wall", 10),
    ("vfx", "load_wall", "usd", "load_wall", 5),
    ("models", "load_wall", "assimp", "load_wall", 1),
    ("models", "load_singly_wall", "assimp", "load_wall", 1),
    (SMALL_CITY, "frame_720p_wall", "three", "frame_720p_wall", 1),
    ("spin100000", "frame_wall", "entt", "frame_wall", 0.5),
]

CITY_LOAD: Key = ("diorama", CITY, "load_wall")

# Workload, measure, what it is divided by, and the most that the result may be.
LIMITS: list[tuple[str, str, Key | None, float]] = [
    (CITY, "rss_per_node", None, 32),
    (CITY, "first_pick_wall", CITY_LOAD, 1),
    *((workload, measure, CITY_LOAD, 0.01) for workload in (CITY, FLAT) for measure in ("edit_wall", "undo_wall")),
    *((CITY, measure, ("diorama", SMALL_CITY, measure), most) for measure, most in [
        ("load_wall", 12), ("rss_per_node", 1.2), ("frame_0pct_wall", 2), ("edit_wall", 2), ("spawn_wall", 2),
        ("remove_wall", 2), ("pick_100000_rays_wall", 2), ("find_wall", 2)]),
    (PLAIN, "load_wall", ("entt", CITY, "create_wall"), 2),
    (PLAIN, "rss_per_node", None, 320),
    (PLAIN, "frame_100pct_wall", ENTT_FRAME, 2),
    (PLAIN, "frame_1pct_wall", ENTT_FRAME, 0.03),
    (PLAIN, "small_scene_beside_wall", ENTT_FRAME, 0.1),
    (FLAT, "recolour_100000_wall", ENTT_FRAME, 2),
    (FLAT, "read_colour_100000_wall", ENTT_FRAME, 1.5),
    (FLAT, "add_component_100000_wall", ENTT_FRAME, 2),
    (FLAT, "aspects_100000_wall", ENTT_FRAME, 0.4),
    (FLAT, "spawn_100000_wall", ENTT_FRAME, 10),
    (FLAT, "send_1000000_wall", ENTT_FRAME, 5),
    ("land", "worst_step_wall", ENTT_FRAME, 0.2),
]


def name(key: Key) -> str:
    return " ".join(key).removeprefix("diorama ")


def at_most(title: str, value: float, most: float) -> list[str]:
    return [title, number(value), f"≤ {number(most)}", "" if value <= most else "MISSED"]


def at_least(title: str, value: float, least: float) -> list[str]:
    return [title, number(value), f"≥ {number(least)}", "" if value >= least else "MISSED"]


def lines(rows: Rows) -> Lines:
    for workload, measure, peer, peer_measure, least in SPEED_UPS:
        ours, theirs = ("diorama", workload, measure), (peer, workload, peer_measure)
        if ours in rows and theirs in rows:
            yield at_least(f"{peer} ÷ {name(ours)}", quotient(rows[theirs], rows[ours]), least)
    for workload, measure, divisor, most in LIMITS:
        ours = ("diorama", workload, measure)
        if ours in rows and divisor is None:
            yield at_most(name(ours), rows[ours]["value"], most)
        elif ours in rows and divisor is not None and divisor in rows:
            yield at_most(f"{name(ours)} ÷ {name(divisor)}", quotient(rows[ours], rows[divisor]), most)
    for key, row in rows.items():
        if "atMost" in row:
            yield at_most(name(key), row["value"], row["atMost"])
        if "atLeast" in row:
            yield at_least(name(key), row["value"], row["atLeast"])


def table(rows: Rows) -> Table:
    return Table("targets", ["measure", "value", "target", ""], list(lines(rows)))
