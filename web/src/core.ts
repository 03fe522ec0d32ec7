/** The client without React. */
export { type ClientOptions, GameClient } from "./client.js";
export { shallow } from "./shallow.js";
export * from "./types.js";
