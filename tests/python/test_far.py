import numpy as np
from numpy.testing import assert_allclose

FAR = np.array((10_000_000.37, 0, -5_400_000.2))


def close(actual, expected):
    assert_allclose(actual, expected, rtol=0, atol=1e-4)


def test_far_positions_are_doubles_and_near_ones_stay_floats(street):
    lamp = street["lamp1"]
    above = street["lamp1/bulb"].world_position - lamp.world_position
    assert lamp.position.dtype == lamp.world_matrix.dtype == street.roots.positions.dtype == np.float32
    lamp.position = FAR
    for _ in range(10):
        lamp.position += (0.003, 0, 0)
    close(lamp.position, FAR + (0.03, 0, 0))
    lamp.world_position = FAR
    close(street["lamp1/bulb"].world_position, FAR + above)
    close(street["lamp1/bulb"].bounds.mean(axis=0), FAR + above)

    street.roots.positions = [FAR + (0.3, 0, 0), FAR + (0.6, 0, 0)]
    close(street.roots.positions - FAR, [(0.3, 0, 0), (0.6, 0, 0)])
    close(street.roots.world_positions - FAR, [(0.3, 0, 0), (0.6, 0, 0)])
    lamp.look_at(street["lamp2"])
    close(lamp.world_matrix[:3, 2], (-1, 0, 0))


def test_a_far_pick_is_exact(street):
    game = street.game
    box = street.spawn(mesh={"kind": "box", "size": 0.1}, position=FAR)
    hit = game.pick(FAR + (0.04, 0, 3), (0, 0, -1))
    assert hit.node == box
    close(hit.point, FAR + (0.04, 0, 0.05))
    assert game.pick(FAR + (0.06, 0, 3), (0, 0, -1)) is None
