/**
 * What a selector reads in place of a value that has yet to arrive. Its result is thrown away, but it runs
 * on and names all else that it needs, so that everything is asked for in one round trip.
 */
import type { Json, NodeState } from "./types.js";

function blankNode(address: string): NodeState {
  return {
    address,
    name: "",
    parent: null,
    source: null,
    generated: false,
    worldPosition: [0, 0, 0],
    visible: true,
    position: [0, 0, 0],
    eulerAngles: [0, 0, 0],
    scale: [1, 1, 1],
    tags: [],
    material: {},
    components: new Proxy({}, { get: () => ({}) }),
  };
}

/** A node stands in as absent, or with `nodesExist` as a blank one, for a selector that takes it for granted. */
export function standIn(to: string, name: string, nodesExist: boolean): Json {
  if (to === "node") return nodesExist ? { ...blankNode(name) } : null;
  if (to === "children" || to === "component" || to === "tag" || to === "parameters") return [];
  return to === "time" ? 0 : {};
}
