// Selectors against a stand-in for the server, which answers one round trip at a time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { GameClient } from "../dist/core.js";

const addresses = Array.from({ length: 50 }, (_, index) => `n${index}`);

function valueOf({ to, name }) {
  if (to === "children") return addresses;
  return addresses.includes(name) ? { position: [0, 2, 0], components: { Health: { hp: 3 } } } : null;
}

/** The values that a watch of the selector gives, and how many round trips they take. */
function watch(selector) {
  const asked = [];
  let socket;
  class Socket {
    constructor() {
      socket = this;
    }
    send(text) {
      asked.push(JSON.parse(text));
    }
    close() {}
  }
  const game = new GameClient("http://localhost/", { WebSocket: Socket, onError: assert.ifError });
  const values = [];
  game.watch(selector, (value) => values.push(value));
  const tell = (message) => socket.onmessage({ data: JSON.stringify(message) });
  tell({ type: "hello", protocol: 1 });
  let trips = 0;
  for (; asked.length > 0; ++trips) {
    tell({ type: "update", changes: asked.splice(0).map((topic) => ({ id: topic.id, value: valueOf(topic) })) });
  }
  game.close();
  return { values, trips };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test("a list and then all its nodes take two round trips, and no stand-in reaches the callback", () => {
  assert.deepEqual(watch((g) => sum(g.children().map((a) => g.node(a)?.position[1] ?? 1000))), { values: [100], trips: 2 });
});

test("so they do for a selector that takes its nodes and their components for granted", () => {
  assert.deepEqual(watch((g) => sum(g.children().map((a) => g.node(a).components.Health.hp))), { values: [150], trips: 2 });
});

test("a loop that only a real value can end still ends", () => {
  const climb = (g) => {
    let tries = 1;
    while (g.node("n0").position[1] < 1) ++tries;
    return tries;
  };
  assert.deepEqual(watch(climb), { values: [1], trips: 1 });
});
