import json
import warnings

import pytest

import diorama

STREET = """{
  "diorama": 2,
  "params": { "lift": 1 },
  "nodes": {
    // By the bus stop.
    "lamp1": { "prefab": "lamp.scene.json", "position": [-2.50, 0, 0], "tags": ["lamp"] },
    "lamp2": { "prefab": "lamp.scene.json", "position": [2, {"$param": "lift"}, 0], "tags": ["lamp"] }
  }
}
"""
LAMP = {"diorama": 2, "params": {"height": 3},
        "nodes": {"bulb": {"mesh": {"kind": "box"}, "position": [0, {"$param": "height"}, 0]}}}


@pytest.fixture(autouse=True)
def no_unexpected_problems():
    with warnings.catch_warnings():
        warnings.simplefilter("error", diorama.DioramaWarning)
        yield


@pytest.fixture
def write(tmp_path):
    """Writes text, or a scene of version 2 with these nodes."""
    def write(name, content, **members):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else json.dumps({"diorama": 2, **members, "nodes": content}))
        return path
    return write


@pytest.fixture
def street(write):
    write("lamp.scene.json", json.dumps(LAMP))
    return diorama.Game().open(write("street.scene.json", STREET))


@pytest.fixture(scope="session")
def renderer():
    return diorama.Renderer("software")
