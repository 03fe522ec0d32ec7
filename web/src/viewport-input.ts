/** Turns a viewport's DOM events into the game's input, and sees to it that every press gets its release. */
import type { KeyboardEvent, MouseEvent, PointerEvent } from "react";
import type { InputEvent, Pixel } from "./types.js";

/** In the order of their bits in `PointerEvent.buttons`. */
const BUTTONS = ["mouse1", "mouse2", "mouse3"];

/** By `KeyboardEvent.key`, which covers the numeric keypad too. Tab is left alone, so that the focus can leave. */
const SCROLLING_KEYS = new Set([" ", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown", "Home", "End"]);

export function pixelOf(event: MouseEvent): Pixel {
  const box = event.currentTarget.getBoundingClientRect();
  return { pixel: [event.clientX - box.left, event.clientY - box.top], size: [box.width, box.height] };
}

/** An on-screen keyboard gives no position. */
const positionOf = (event: KeyboardEvent): string => event.code || event.key;

export class ViewportInput {
  private readonly held = new Set<string>();

  constructor(private readonly send: (event: InputEvent) => void) {}

  readonly keyDown = (event: KeyboardEvent): void => {
    // With Alt or Meta, the arrows go through the browser's history.
    if (SCROLLING_KEYS.has(event.key) && !event.altKey && !event.metaKey) event.preventDefault();
    const key = positionOf(event);
    if (event.repeat && this.held.has(key)) return;
    this.held.add(key);
    const press = { press: key, meaning: event.key.toLowerCase() };
    this.send(press);
  };

  readonly keyUp = (event: KeyboardEvent): void => {
    this.release(positionOf(event));
    // macOS reports no release of a key while Command is down. Modifiers and buttons are exempt.
    if (event.key !== "Meta") return;
    for (const key of this.held) if (!/^(Shift|Control|Alt|Meta|mouse)/.test(key)) this.release(key);
  };

  readonly pointerDown = (event: PointerEvent): void => {
    if (event.isPrimary) event.currentTarget.setPointerCapture(event.pointerId);
    this.pointerChanged(event);
  };

  /** Only the first button down and the last one up have events of their own. The others come as moves. */
  readonly pointerChanged = (event: PointerEvent): void => {
    if (!event.isPrimary) return;
    this.send(pixelOf(event));
    // A drag that began elsewhere on the page presses nothing here.
    this.setButtons(event.currentTarget.hasPointerCapture(event.pointerId) ? event.buttons : 0);
  };

  /** As when the browser takes over a touch. */
  readonly pointerLost = (event: PointerEvent): void => {
    if (event.isPrimary) this.setButtons(0);
  };

  readonly releaseAll = (): void => {
    for (const key of this.held) this.release(key);
  };

  private setButtons(bits: number): void {
    BUTTONS.forEach((button, bit) => {
      if ((bits & (1 << bit)) === 0) {
        this.release(button);
      } else if (!this.held.has(button)) {
        this.held.add(button);
        this.send({ press: button });
      }
    });
  }

  private release(key: string): void {
    if (this.held.delete(key)) this.send({ release: key });
  }
}
