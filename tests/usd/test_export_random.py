"""Random projects that use every way to change an instance. DIORAMA_USD_TRIALS makes the run longer."""
import itertools
import os
import random

import pytest
from export_support import assert_same_surfaces, export, open_scene, problems_of, use, write

KEYS = ["a", "b", "c-d", "c_d", "1st", "é", "_cube", "_materials", "x y", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o"]
COLORS = ["#f00", "#0f0", "#00f", "#888"]
SHAPES = [{"kind": "box"}, {"kind": "box", "size": [1, 2, 3]}, {"kind": "sphere"}, {"kind": "cylinder", "segments": 5}]


class Project:
    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.sets = {}
        """Those of each file so far, with their choices."""
        # A few projects have a key twice, so that a variant may shadow its base's.
        self.keys = self.random.sample(KEYS * 2 if self.maybe(0.2) else KEYS, 20)
        self.numbers = itertools.count()

    def maybe(self, chance):
        return self.random.random() < chance

    def args_for(self, file):
        args = {name: self.random.choice(choices) for name, choices in self.sets[file].items() if self.maybe(0.5)}
        return args | ({"paint": self.color()} if self.maybe(0.4) else {})

    def color(self):
        return self.random.choice([*COLORS, {"$param": "paint"}])

    def place(self):
        values = {"position": [self.random.randint(-9, 9) for _ in range(3)], "scale": self.random.choice([1, 2, [1, 2, 1]]),
                  "eulerAngles": self.random.choice([[0, 0, 0], [10, 20, 30]])}
        return {name: value for name, value in values.items() if self.maybe(0.5)}

    def overrides(self, path, args, may_move_to=()):
        """For some of the nodes that a file has, with these arguments or with none."""
        scene = open_scene(path, {name: value for name, value in args.items() if name != "paint" and self.maybe(0.7)})
        parts = [node for node in scene if node.address != "__root"]
        overrides = {}
        for part in self.random.sample(parts, min(len(parts), self.random.randint(0, 3))):
            kind, file = self.random.randrange(8), (part["prefab"] or "").removesuffix(".scene.json")
            override = self.place()
            if kind == 0:
                override = {"removed": self.maybe(0.8)}
            elif kind == 1:
                override = {"visible": self.maybe(0.3)}
            elif kind == 2:
                override = {"children": {f"added{next(self.numbers)}": self.node(self.sets and self.maybe(0.3))}}
            elif kind == 3 and may_move_to:
                override = {"parent": self.random.choice(may_move_to)}
            elif kind == 4 and file:
                override = use(self.random.choice(list(self.sets)))
            elif file:
                override["args"] = self.args_for(file)
            elif part["mesh"]:
                override |= {"material": {"color": self.color()}} if self.maybe(0.7) else {"mesh": self.random.choice(SHAPES)}
            overrides[part.address] = override
        return overrides

    def instance(self, may_move_to=()):
        file = self.random.choice(list(self.sets))
        args = self.args_for(file)
        return use(file, args=args, overrides=self.overrides(self.folder / f"{file}.scene.json", args, may_move_to))

    def node(self, is_instance, may_move_to=()):
        shape = {"mesh": self.random.choice(SHAPES), "material": {"color": self.color()}}
        return self.place() | (self.instance(may_move_to) if is_instance else shape)

    def add_file(self, name):
        nodes, holders = {}, {}
        for key in dict.fromkeys(self.keys.pop() for _ in range(self.random.randint(1, 4))):
            parent = self.random.choice([None, None, *holders])
            node = self.node(self.sets and self.maybe(0.6), [*holders, "__root"])
            (nodes if parent is None else holders[parent].setdefault("children", {}))[key] = holders[key] = node
        members, sets = {"params": {"paint": self.random.choice(COLORS)}}, {}
        if self.sets and self.maybe(0.3):
            members["root"] = self.instance()
            sets = dict(self.sets[members["root"]["prefab"].removesuffix(".scene.json")])
        elif self.maybe(0.3):
            members["root"] = self.node(False)
        path, variants = write(self.folder, name, nodes, **members), {}
        for variant_set in self.random.sample(["size", "the style"], self.random.choice([0, 1, 1, 2])):
            choices = self.random.sample(["one", "2", "a b"], 2)
            variants[variant_set] = {choice: self.overrides(path, {}, list(holders)) for choice in choices}
            sets[variant_set] = list(dict.fromkeys(sets.get(variant_set, []) + choices))
        self.sets[name] = sets
        return write(self.folder, name, nodes, variants=variants, **members)


@pytest.mark.parametrize("seed", range(int(os.environ.get("DIORAMA_USD_TRIALS", 60))))
def test_openusd_composes_the_same_surfaces(tmp_path, seed):
    project = Project(tmp_path, seed)
    scene = [project.add_file(f"file{number}") for number in range(5)][-1]
    args = {name: project.random.choice(choices) for name, choices in project.sets["file4"].items()}
    stage, _ = export(scene, args=args)
    assert_same_surfaces(stage, scene, args)
    assert problems_of(stage) == []
    # A lone set of the file's own gives the right world with any selection.
    if list(args) == ["size"] and "size" in stage.GetRootLayer().rootPrims[0].variantSets:
        sizes = stage.GetDefaultPrim().GetVariantSet("size")
        for choice in sorted({"one", "2"} & set(sizes.GetVariantNames())):
            sizes.SetVariantSelection(choice)
            assert_same_surfaces(stage, scene, {"size": choice})
