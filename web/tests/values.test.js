import assert from "node:assert/strict";
import { test } from "node:test";
import { shallow } from "../dist/core.js";
import { applyPatch } from "../dist/patch.js";

test("a patch sets, deletes and splices, and shares what it leaves alone", () => {
  const before = { kept: { x: 1 }, gone: 1, rows: [{ hp: 1 }, "b", "c"] };
  const after = applyPatch(before, [[["gone"]], [["rows", 0, "hp"], null], [["rows"], 1, 1, ["x", "y"]]]);
  assert.deepEqual(after, { kept: { x: 1 }, rows: [{ hp: null }, "x", "y", "c"] });
  assert.equal(after.kept, before.kept);
  assert.equal(before.rows[0].hp, 1);
  assert.equal(applyPatch(before, [[[], 2]]), 2);
});

test("a field named __proto__ stays a field", () => {
  const after = applyPatch({}, [[["__proto__"], { evil: true }]]);
  assert.equal(after.evil, undefined);
  assert.deepEqual(Object.keys(after), ["__proto__"]);
});

test("shallow compares one level of tuples and objects", () => {
  assert.ok(shallow([1, NaN], [1, NaN]));
  assert.ok(shallow({ a: 1, b: 2 }, { b: 2, a: 1 }));
  assert.ok(!shallow({ a: undefined }, { b: undefined }));
  assert.ok(!shallow([[1]], [[1]]));
  assert.ok(!shallow([], {}));
  assert.ok(!shallow(new Date(1), new Date(2)));
});
