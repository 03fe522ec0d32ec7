import io
import json
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import diorama


def labelled(name, **fields):
    return {"components": {"Label": {"class": name}}, **fields}


BOX = {"mesh": {"kind": "box"}}
# With this camera, K has a focal length of 50 pixels in a picture that is 100 high.
VIEW = {"view": {"camera": {"fov": 90}, "position": [0, 0, 5.5]}}


def test_a_box_has_the_pixels_and_the_pose_that_its_place_gives(write, renderer):
    scene = diorama.Game().open(write("s.json", {**VIEW, "a": labelled("crate", mesh={"kind": "box", "size": [2, 1, 1]}, position=[1, 0.5, 0])}))
    shot = renderer.render(scene, (160, 100))
    (crate,) = shot.labels
    assert_allclose(shot.labels.K, [[50, 0, 80], [0, 50, 50], [0, 0, 1]])
    # Its front is 5 m away, so a metre is ten pixels.
    assert (crate.box, crate.pixels, crate.class_name, crate.node) == ((80, 40, 20, 10), 200, "crate", scene["a"])
    assert_allclose(crate.pose, [[1, 0, 0, 1], [0, -1, 0, -0.5], [0, 0, -1, 5.5], [0, 0, 0, 1]])
    assert_allclose(crate.bounds, [[-1, -0.5, -0.5], [1, 0.5, 0.5]])
    assert shot.depth[45, 90] == pytest.approx(5) and shot.depth[0, 0] == 0
    assert_allclose(shot.normals[45, 90], (0, 0, 1), atol=1e-3)
    assert shot.nodes[int(shot.ids[45, 90]) - 1] == scene["a"]
    assert shot.rgb.shape == (100, 160, 3)
    assert_array_equal(Image.open(io.BytesIO(shot._repr_png_())), shot.rgb)


@pytest.mark.parametrize("camera", [{"fov": 35}, {"fov": 100}, {"ortho": 7}])
def test_known_points_project_through_k_onto_their_pixels(tmp_path, renderer, camera):
    rng = np.random.default_rng(17)
    scene = diorama.Game().create(tmp_path / "s.json")
    view = scene.spawn(camera=camera, position=(4, 3, 8), parent=scene.spawn(euler_angles=(5, 40, 10), scale=1.1))
    view.look_at((0, 0, 0), up=(0.3, 1, 0))
    points = [view.world_matrix[:3, :3] @ (x, y, rng.uniform(-1, 1)) for x in (-2, 0, 2) for y in (-1.3, 0, 1.3)]
    for point in points:
        scene.spawn(**labelled("dot", mesh={"kind": "sphere", "radius": 0.2}, position=point))
    labels = renderer.render(scene, (801, 500)).labels
    assert len(labels) == 9
    for dot, point in zip(labels, points):
        seen = (labels.world_to_camera @ (*point, 1))[:3]
        pixel = (labels.K @ ((*seen[:2], 1) if "ortho" in camera else seen / seen[2]))[:2]
        rows, columns = np.nonzero(labels.mask == dot.id)
        assert_allclose(pixel, (columns.mean() + 0.5, rows.mean() + 0.5), atol=0.3)
        assert_allclose(labels.project(point), pixel)


def test_each_box_is_that_of_its_mask_and_lies_in_its_box_in_3d(tmp_path, renderer):
    rng = np.random.default_rng(3)
    scene = diorama.Game().create(tmp_path / "s.json")
    scene.spawn(**VIEW["view"])
    for number in range(40):
        top = scene.spawn(**labelled("abc"[number % 3], position=rng.uniform((-6, -4, -3), (6, 4, 1)), euler_angles=rng.uniform(0, 360, 3), scale=rng.uniform(0.5, 1.2, 3)))
        for kind in ("cone", "box"):
            scene.spawn(parent=top, mesh={"kind": kind}, position=rng.uniform(-0.5, 0.5, 3), euler_angles=rng.uniform(0, 360, 3))
    labels = renderer.render(scene, (200, 150)).labels
    assert len(labels) > 30 and labels.mask.max() == len(labels)
    for each in labels:
        rows, columns = np.nonzero(labels.mask == each.id)
        assert each.box == (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1) and each.pixels == len(rows)
        assert set(labels.class_mask()[rows, columns]) == {"abc".index(each.class_name) + 1}
        corners = labels.project(each.corners)
        assert (corners.min(0) <= np.add(each.box[:2], 0.51)).all() and (corners.max(0) >= np.add(each.box[:2], each.box[2:]) - 0.51).all()


def test_the_nearest_label_owns_a_pixel_and_hidden_things_are_left_out(write, renderer):
    scene = diorama.Game().open(write("s.json", {
        **VIEW,
        "cart": labelled("cart", children={"bed": BOX, "load": labelled("load", position=[0, 1, 0], **BOX), "flag": {**BOX, "position": [0, 3, 0], "visible": False}}),
        "behind": labelled("ghost", position=[0, 0, -3], **BOX),
        "wall": {"mesh": {"kind": "box", "size": [1, 9, 0.01]}, "position": [0.5, 0, 1]}}))
    labels = renderer.render(scene, (100, 100)).labels
    assert [(each.address, each.box) for each in labels] == [("cart", (45, 45, 5, 10)), ("load", (45, 35, 5, 10))]
    assert_allclose(labels.objects[0].bounds, [[-0.5] * 3, [0.5] * 3])
    assert labels.classes == ["cart", "ghost", "load"]
    with pytest.raises(ValueError, match="load"):
        labels.class_mask(["cart"])


def test_the_command_line_gives_the_same(write, renderer, tmp_path):
    path = write("s.json", {**VIEW, "a": labelled("z", **BOX), "b": labelled('<é> "y"', position=[2, 0, 0], **BOX)})
    subprocess.run(["diorama", "render", path, "-o", "a.png", "--size", "64x48", "--device", "software", "--labels", "a.json",
                    "--mask", "mask.png", "--class-mask", "classes.npy"], cwd=tmp_path, check=True)
    shot = renderer.render(diorama.Game().open(path), (64, 48))
    assert json.loads((tmp_path / "a.json").read_text()) == shot.labels.to_json()
    assert_array_equal(Image.open(tmp_path / "a.png"), shot.rgb)
    assert_array_equal(np.asarray(Image.open(tmp_path / "mask.png"))[..., 0], shot.labels.mask)
    assert_array_equal(np.load(tmp_path / "classes.npy"), np.array([0, 2, 1])[shot.labels.mask])


def test_wrong_calls_raise(street, renderer):
    for wrong in ({"size": (0, 9)}, {"size": (10**6, 10**6)}, {"camera": street["lamp1"]}):
        with pytest.raises(diorama.DioramaError):
            renderer.render(street, **wrong)
    with pytest.raises(diorama.DioramaError, match="software"):
        diorama.Renderer(99)
    with pytest.raises(AttributeError, match="rgb_only"):
        renderer.render(street, (8, 8), rgb_only=True).depth
