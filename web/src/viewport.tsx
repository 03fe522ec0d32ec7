import { type CanvasHTMLAttributes, type ReactElement, useEffect, useMemo, useRef, useState } from "react";
import { useGame } from "./provider.js";
import type { Hit } from "./types.js";
import { pixelOf, ViewportInput } from "./viewport-input.js";

export interface ViewportProps extends CanvasHTMLAttributes<HTMLCanvasElement> {
  /** Called after a click, with what is under the pointer. */
  onPick?: (hit: Hit | null) => void;
  /** The longer side of the picture that is asked for, at most. The canvas scales it to fit. */
  maxSide?: number;
}

/** The caller's own handler, then the viewport's. */
function both<Event>(theirs: ((event: Event) => void) | undefined, ours: (event: Event) => unknown): (event: Event) => void {
  return (event) => {
    theirs?.(event);
    ours(event);
  };
}

/** The game's picture, filling its parent. While it has the focus, keys and the pointer reach the game. */
export function Viewport({ onPick, maxSide = 1600, style, ...rest }: ViewportProps): ReactElement {
  const game = useGame();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [[width, height], setSize] = useState<[number, number]>([0, 0]);
  const input = useMemo(() => new ViewportInput((event) => game.input(event)), [game]);

  // A canvas that leaves the page gets no blur event.
  useEffect(() => input.releaseAll, [input]);

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const box = entry?.contentRect ?? { width: 0, height: 0 };
      const scale = Math.min(devicePixelRatio, Math.min(maxSide, 2048) / Math.max(box.width, box.height));
      setSize([Math.round(box.width * scale), Math.round(box.height * scale)]);
    });
    if (canvas.current) observer.observe(canvas.current);
    return () => observer.disconnect();
  }, [maxSide]);

  useEffect(() => {
    let received = 0;
    let drawn = 0;
    const draw = async (jpeg: Blob): Promise<void> => {
      const number = ++received;
      const bitmap = await createImageBitmap(jpeg);
      if (canvas.current && number > drawn) {
        drawn = number;
        Object.assign(canvas.current, { width: bitmap.width, height: bitmap.height });
        canvas.current.getContext("2d")?.drawImage(bitmap, 0, 0);
      }
      bitmap.close();
    };
    return game.showPicture(width, height, (jpeg) => void draw(jpeg));
  }, [game, width, height]);

  return (
    <canvas
      ref={canvas}
      tabIndex={0}
      {...rest}
      // Containment keeps the picture's own size from changing the box that it is asked to fill.
      style={{ display: "block", width: "100%", height: "100%", minHeight: 150, contain: "size", ...style }}
      onClick={both(rest.onClick, (event) => onPick && game.pick(pixelOf(event)).then(onPick, () => undefined))}
      onKeyDown={both(rest.onKeyDown, input.keyDown)}
      onKeyUp={both(rest.onKeyUp, input.keyUp)}
      onBlur={both(rest.onBlur, input.releaseAll)}
      onPointerDown={both(rest.onPointerDown, input.pointerDown)}
      onPointerMove={both(rest.onPointerMove, input.pointerChanged)}
      onPointerUp={both(rest.onPointerUp, input.pointerChanged)}
      onLostPointerCapture={both(rest.onLostPointerCapture, input.pointerLost)}
      // The secondary button is the game's. A menu would also take the release of every button that is down.
      onContextMenu={both(rest.onContextMenu, (event) => event.preventDefault())}
    />
  );
}
