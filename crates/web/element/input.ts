// Turns keys, the mouse and fingers into steering.

import type { Steering } from "./protocol.js";

const MOVES = /^(Key[WASDQE]|Arrow(Up|Down|Left|Right)|Space)$/;
/** How far a finger moves, in CSS pixels, to push the stick all the way. */
const STICK_PIXELS = 48;
const PINCH_PIXELS = 60;
/** The pixels, lines and pages of a wheel's notch, by `deltaMode`. */
const NOTCH = [100, 3, 1];

type Send = (steering: Steering) => void;

interface Spot {
  x: number;
  y: number;
}

/** `surface` has the focus while keys steer. `shortcut` says whether it has used any other key. */
export function listenToKeys(surface: HTMLElement, send: Send, shortcut: (code: string) => boolean): void {
  surface.addEventListener("keydown", (event) => {
    // With Command down, macOS never says that a key was let go.
    if (event.ctrlKey || event.metaKey || event.altKey) return send({ type: "release" });
    if (MOVES.test(event.code) || (!event.repeat && shortcut(event.code))) event.preventDefault();
    if (!event.repeat) send({ type: "key", code: event.code, isDown: true });
  });
  surface.addEventListener("keyup", ({ code }) => {
    send({ type: "key", code, isDown: false });
  });
  surface.addEventListener("blur", () => {
    send({ type: "release" });
  });
  const scroll = (event: WheelEvent) => {
    // Until it is clicked, the wheel is the page's.
    if (!surface.matches(":focus") || event.ctrlKey) return;
    event.preventDefault();
    send({ type: "scroll", notches: -event.deltaY / (NOTCH[event.deltaMode] ?? 1) });
  };
  surface.addEventListener("wheel", scroll, { passive: false });
}

/** One pointer looks around. Two fingers are a stick: spread for forward, and dragged for sideways, up and down. */
export function listenToPointers(surface: HTMLElement, send: Send, touched: () => void): void {
  const pointers = new Map<number, Spot>();
  let start: (Spot & { spread: number }) | undefined;
  const pinch = () => {
    const [a, b] = pointers.values();
    return a && b && { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    surface.focus({ preventScroll: true });
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    start = pinch();
    touched();
  });
  surface.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
    const before = pointers.get(pointerId);
    if (!before) return;
    pointers.set(pointerId, { x, y });
    const now = pinch();
    if (!now || !start) return send({ type: "turn", right: x - before.x, down: y - before.y });
    const [right, up] = [(now.x - start.x) / PINCH_PIXELS, (start.y - now.y) / PINCH_PIXELS];
    send({ type: "steer", right, up, forward: (now.spread - start.spread) / PINCH_PIXELS });
  });
  surface.addEventListener("lostpointercapture", ({ pointerId }) => {
    pointers.delete(pointerId);
    if (start) send({ type: "steer", right: 0, up: 0, forward: 0 });
    start = pinch();
  });
}

/** A thumb on `stick` moves forward, back and sideways, and its knob follows. */
export function listenToStick(stick: HTMLElement, send: Send): void {
  const push = (right: number, forward: number) => {
    stick.style.setProperty("--right", String(right));
    stick.style.setProperty("--down", String(-forward));
    send({ type: "steer", right, up: 0, forward });
  };
  const follow = ({ pointerId, clientX, clientY }: PointerEvent) => {
    if (!stick.hasPointerCapture(pointerId)) return;
    const { left, top, width, height } = stick.getBoundingClientRect();
    const [right, forward] = [clientX - left - width / 2, top + height / 2 - clientY];
    const full = Math.max(STICK_PIXELS, Math.hypot(right, forward));
    push(right / full, forward / full);
  };
  stick.addEventListener("pointerdown", (event) => {
    stick.setPointerCapture(event.pointerId);
    follow(event);
  });
  stick.addEventListener("pointermove", follow);
  stick.addEventListener("lostpointercapture", () => {
    push(0, 0);
  });
}

export function listenToDrops(
  element: HTMLElement,
  hover: (isOver: boolean) => void,
  drop: (files: File[]) => void,
): void {
  element.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    hover(true);
  });
  element.addEventListener("dragleave", () => {
    hover(false);
  });
  element.addEventListener("drop", (event) => {
    hover(false);
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    drop(files);
  });
}
