/** Finds out why a WebSocket did not connect, which a browser does not tell the page. */
import { BridgeError } from "./types.js";

const PATIENCE_MS = 5000;

/** Asks the socket's address again over HTTP, where the server's refusal can be read. */
export async function whyNotConnected(socketUrl: string): Promise<BridgeError> {
  const url = new URL(socketUrl.replace(/^ws/, "http"));
  try {
    const answer = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const code = answer.headers.get("Diorama-Refusal");
    if (code) return new BridgeError({ code, message: (await answer.text()).trim() });
    if (answer.status === 426) return new BridgeError({ code: "disconnected", message: "The connection to the game dropped. Trying again." });
    const message = `${url.origin} answers with status ${answer.status}, and not as a Diorama server. Use the URL that the server printed.`;
    return new BridgeError({ code: "unreachable", message });
  } catch {
    const message = `No Diorama server answers at ${url.origin}. Start it, and use the new URL that it prints.`;
    return new BridgeError({ code: "unreachable", message });
  }
}
