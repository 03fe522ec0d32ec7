import pytest

import diorama


@pytest.fixture
def plains(write):
    write("farm.scene.json", {"barn": {"mesh": {"kind": "box"}}})
    cells = {name: {"prefab": "farm.scene.json", "position": [x, 0, 0], "stream": {"distance": 10}}
             for name, x in (("a", 0), ("b", 100), ("c", 200))}
    return write("plains.scene.json", {"eye": {"camera": {}}, **cells})


def loaded(scene):
    return "".join(name for name in "abc" if f"{name}/barn" in scene)


def test_a_game_loads_every_cell_unless_it_streams(plains):
    game = diorama.Game()
    scene = game.open(plains)
    game.set_viewer("view", (900, 0, 0))
    game.pin(scene["b"], False)
    game.load_cell(scene["c"])
    game.step()
    assert loaded(scene) == "abc" and len(game.cells) == 0
    assert game.cell_state(scene["c"]) == "loaded" and game.cell_state(scene["eye"]) is None


@pytest.mark.parametrize("mode", ["play", "edit"])
def test_each_call_and_frame_waits_for_the_cells_near_the_viewers(plains, mode):
    game = diorama.Game(mode=mode, streams=True)
    scene = game.open(plains)
    assert loaded(scene) == "a" and [cell.name for cell in game.cells] == ["a", "b", "c"]
    game.set_viewer("scout", (95, 0, 0))
    assert loaded(scene) == "ab"
    game.set_viewer("scout", scout := scene.spawn("scout", position=(200, 0, 0)))
    assert loaded(scene) == "ac"
    scout.position = (100, 0, 0)
    game.step()
    assert [game.cell_state(cell) for cell in game.cells] == ["loaded", "loaded", "unloaded"]
    game.set_viewer("scout", None)
    assert loaded(scene) == "a"


def test_a_view_that_is_given_first_decides_what_opens(plains):
    game = diorama.Game(streams=True)
    game.set_viewer("view", (200, 0, 0))
    assert loaded(game.open(plains)) == "c"


def test_a_pin_lasts_and_a_load_does_not(plains):
    game = diorama.Game(streams=True)
    scene = game.open(plains)
    game.pin(scene["b"])
    game.load_cell(scene["c"])
    assert loaded(scene) == "abc"
    game.step()
    assert loaded(scene) == "ab"
    game.pin(scene["b"], False)
    assert loaded(scene) == "a"
    with pytest.raises(diorama.BadValueError, match="is no cell"):
        game.pin(scene["eye"])


def test_a_missing_cell_raises_or_warns(write):
    lost = {"prefab": "lost.scene.json", "stream": {}}
    game = diorama.Game(streams=True)
    scene = game.open(write("main.scene.json", {"a": lost, "b": lost}))
    with pytest.warns(diorama.DioramaWarning, match="lost.scene.json"):
        game.pin(scene["a"])
    assert game.cell_state(scene["a"]) == "failed"
    with pytest.raises(diorama.MissingFileError):
        game.load_cell(scene["b"])
