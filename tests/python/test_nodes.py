import gc
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose

import diorama


def test_a_scene_iterates_and_finds(street):
    assert [node.address for node in street] == ["lamp1", "lamp1/bulb", "lamp2", "lamp2/bulb"]
    assert len(street) == 4 and "lamp1/bulb" in street and street.get("lamp3") is None
    assert list(street.tagged("lamp")) == list(street.roots) == [street["lamp1"], street["lamp2"]]
    assert street["lamp2"].find("bulb").parent == street["lamp2"]
    assert len({street["lamp1"], street["lamp1"]}) == 1
    with pytest.raises(KeyError, match="lamp1"):
        street["lamp11"]


def test_transforms_are_arrays_and_a_write_into_one_is_never_lost(street):
    lamp = street["lamp1"]
    lamp.euler_angles = (0, 0, 90)
    lamp.position += (0.5, 1, 0)
    assert_allclose(street["lamp1/bulb"].world_position, (-5, 1, 0), atol=1e-5)
    assert_allclose(lamp.world_matrix @ (1, 0, 0, 1), (-2, 2, 0, 1), atol=1e-5)
    assert type(lamp.position * 2) is np.ndarray
    with pytest.raises(ValueError, match="read-only"):
        lamp.position[1] = 5
    with pytest.raises(TypeError):
        lamp.args["height"] = 5
    with pytest.raises(TypeError, match="copy"):
        lamp["position"][1] = 5
    for field, value in (("material.colour", "#f00"), ("material", {"colour": "#f00"})):
        with pytest.raises(diorama.DioramaError, match="color"):
            street["lamp1/bulb"][field] = value
    with pytest.raises(AttributeError):
        lamp.postion = (0, 0, 0)


def test_many_transforms_at_once(street):
    boxes = diorama.Nodes([street.spawn(parent=street["lamp2"]) for _ in range(5)])
    boxes.positions = np.arange(15).reshape(5, 3)
    boxes[::2].scales = 2
    boxes[boxes.positions[:, 0] > 10].rotations = (0, 2, 0, 0)
    assert_allclose(boxes.world_positions[1], (5, 5, 5))
    assert_allclose(boxes.world_matrices[-1], [[-2, 0, 0, 14], [0, 2, 0, 14], [0, 0, -2, 14], [0, 0, 0, 1]], atol=1e-6)
    for wrong in (np.zeros((4, 3)), np.zeros((5, 1)), [[0, 0, 0]] * 4 + [[0, np.nan, 0]]):
        with pytest.raises(ValueError):
            boxes.positions = wrong
    with pytest.raises(ValueError):
        boxes.rotations = (0, 0, 0, 0)
    boxes[4].remove()
    with pytest.raises(diorama.GoneError, match="node 4"):
        boxes.positions = 0
    assert_allclose(boxes[1].position, (3, 4, 5))


def test_arguments(street):
    street.args = {"lift": np.float32(0.1)}
    street["lamp2"].args = {"height": np.int64(5)}
    assert street.args == {"lift": 0.1}
    assert_allclose(street["lamp2/bulb"].world_position, (2, 5.1, 0))
    assert street.spawn(prefab=street.path.with_name("lamp.scene.json"), args={"height": 7}).find("bulb").position[1] == 7
    with pytest.raises(diorama.DioramaError, match="height"):
        street["lamp1"].args = {"hight": 1}


def test_values_come_back_as_they_went(street):
    data = {"big": 2**63 - 1, "text": "é\0漢", "list": [0.1, None, True], "friend": street["lamp2"]}
    street["lamp1"]["components.Notes"] = data
    assert street["lamp1"]["components.Notes"] == data
    endless = []
    endless.append(endless)
    for wrong in (endless, {1: 2}, object(), diorama.Game().create("x.json").spawn()):
        with pytest.raises((TypeError, ValueError)):
            street["lamp1"]["components.Notes.list"] = wrong


def test_components_physics_and_events(write):
    game = diorama.Game()
    scene = game.open(write("s.json", {"floor": {"mesh": {"kind": "plane", "size": [9, 9]}, "components": {"Collider": {}}}}))
    ball = scene.spawn("ball", mesh={"kind": "sphere"}, position=(0, 10, 0), components={"Collider": {}})
    body = ball.add_component("Body", mass=2)
    ball.add_component("Body", damping=0)
    game.listen("collide")
    game.step(60)
    assert body.mass == 2 and body.velocity[1] == pytest.approx(-9.81) and game.time == pytest.approx(1)
    with pytest.raises(AttributeError):
        body.mas = 1
    game.step(120)
    assert {(event.to.name, event.data["other"].name) for event in game.take_events()} == {("ball", "floor"), ("floor", "ball")}
    assert game.cast((0, 5, 0), (0, -5, 0)).distance == pytest.approx(4, abs=0.01)
    assert list(game.overlap((0, 2, 0), radius=1.2)) == [ball]
    ball.remove_component("Body")
    with pytest.raises(diorama.GoneError):
        body.mass
    game.reset()
    assert len(scene) == 1 and game.time == 0


def test_scripts_are_called_and_their_failures_are_warnings(write):
    write("a.lua", "return { add = function(self, a, b) return a + b end,\n on = { go = function() error('no') end } }")
    game = diorama.Game()
    scene = game.open(write("s.json", {"a": {"components": {"A": {}}}}, scripts={"A": "a.lua"}))
    assert scene["a"].components["A"].call("add", 1, 2) == 3
    scene["a"].send("go")
    with pytest.warns(diorama.DioramaWarning, match="a.lua:2:") as caught:
        game.step()
    assert caught[0].filename == __file__
    with pytest.raises(diorama.DioramaError):
        game.check()


def test_picks(street):
    hit = street.game.pick((2, 10, 0), (0, -2, 0))
    assert hit.node.address == "lamp2/bulb" and hit.distance == pytest.approx(5.5)
    hits = street.game.pick_many([(-2.5, 10, 0), (0, 10, 0), (2, 10, 0)], (0, -1, 0))
    assert_allclose(hits.distances, (6.5, np.inf, 5.5))
    assert hits.found.tolist() == [True, False, True] and len(hits.nodes) == 2
    assert street.game.pick((np.nan, 0, 0), (0, 0, 0)) is None


def test_an_error_carries_its_place_through_a_pickle(write, tmp_path):
    with pytest.raises(diorama.DioramaError) as caught:
        diorama.Game().open(write("bad.json", '{"nodes": {\n  "a": {"position": "up"}}}'))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.line, error.file) == ("bad-value", 2, str(tmp_path / "bad.json"))
    assert isinstance(error, ValueError) and "bad.json:2:" in str(error)
    with pytest.raises(FileNotFoundError) as caught:
        diorama.Game().open(tmp_path / "none.json")
    assert pickle.loads(pickle.dumps(caught.value)).code == "missing-file"
    with pytest.warns(diorama.DioramaWarning, match="missing-file"):
        assert "b" in diorama.Game().open(write("part.json", {"a": {"prefab": "none.json"}, "b": {}}))


@pytest.mark.parametrize("end", ["remove", "close the scene", "close the game", "collect the game"])
def test_a_node_that_is_gone_raises(street, end):
    scene = diorama.Game().open(street.path)
    node, nodes = scene["lamp1/bulb"], scene.nodes
    {"remove": node.parent.remove, "close the scene": scene.close, "close the game": scene.game.close}.get(end, gc.collect)()
    if end == "collect the game":
        del scene
    gc.collect()
    assert not node.alive and repr(node) == "<Node, gone>"
    for name, member in vars(diorama.Node).items():
        if not name.startswith("_") and name != "alive" and not callable(member):
            with pytest.raises(diorama.GoneError):
                getattr(node, name)
    for use in (node.remove, lambda: node.send("x"), lambda: setattr(node, "scale", 2), lambda: nodes.world_matrices):
        with pytest.raises(diorama.GoneError):
            use()


def test_threads_take_turns_with_one_game_and_survive_its_closing(street):
    failures, busy = [], threading.Barrier(5)

    def work():
        try:
            for turn in range(10**9):
                street.spawn(mesh={"kind": "box"}, components={"Body": {}, "Collider": {}}).remove()
                street.game.step()
                if turn == 50:
                    busy.wait(60)
        except Exception as error:
            failures.append(type(error))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    busy.wait(60)
    street.game.close()
    for thread in threads:
        thread.join()
    assert failures == [diorama.GoneError] * 4


def test_a_daemon_thread_may_be_inside_a_call_when_the_program_ends():
    program = ("import diorama, threading, time; game = diorama.Game();"
               "threading.Thread(target=game.step, args=[10**9], daemon=True).start(); time.sleep(0.1)")
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0


def test_a_long_call_lets_other_threads_run(tmp_path):
    game, turns, done = diorama.Game(), [], threading.Event()
    scene = game.create(tmp_path / "s.json")
    scene.spawn(components={"Spin": {}})
    other = threading.Thread(target=lambda: (done.wait(), turns.append("other")))
    other.start()
    interval = sys.getswitchinterval()
    # The interpreter itself then never hands the GIL over.
    sys.setswitchinterval(1000)
    try:
        done.set()
        while not turns and game.time < 100_000:
            game.step(100)
        turns.append("main")
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert turns == ["other", "main"]
