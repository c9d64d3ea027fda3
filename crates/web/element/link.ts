// The view, as the fragment of a link: `#view=X,Y,Z,HEADING,PITCH&time=HOUR&mode=walk`. Only numbers are taken from one.

import type { Camera, Mode, Point } from "./protocol.js";

const DEGREE = Math.PI / 180;
/** In metres. The engine refuses a camera that is much farther off. */
const FARTHEST = 1e9;

export interface Place {
  camera: Camera;
  mode: Mode;
  hour: number | undefined;
}

export function isPoint(point: unknown): point is Point {
  const isNear = (value: unknown) => typeof value === "number" && Math.abs(value) <= FARTHEST;
  return Array.isArray(point) && point.length === 3 && point.every(isNear);
}

/** `16.5` or `16:30`. */
export function parseHour(text: string | null): number | undefined {
  const [, hours, minutes = 0] = /^\s*(\d+(?:\.\d*)?)(?::([0-5]\d))?\s*$/.exec(text ?? "") ?? [];
  const hour = Number(hours) + Number(minutes) / 60;
  return hour <= 24 ? hour : undefined;
}

/** The eye, and then degrees clockwise from north and above level. */
export function parseCamera(text: string | null): Camera | undefined {
  const numbers = (text ?? "").split(",").map((part) => (part.trim() === "" ? NaN : Number(part)));
  const [x = NaN, y = NaN, z = NaN, heading = 0, pitch = 0] = numbers;
  const level = 100 * Math.cos(pitch * DEGREE);
  const eye = [x, y, z];
  const target = [
    x + level * Math.sin(heading * DEGREE),
    y + 100 * Math.sin(pitch * DEGREE),
    z - level * Math.cos(heading * DEGREE),
  ];
  return numbers.length <= 5 && isPoint(eye) && isPoint(target) ? { eye, target } : undefined;
}

export function placeIn(fragment: string): Place | undefined {
  const fields = new URLSearchParams(fragment.slice(1));
  const camera = parseCamera(fields.get("view"));
  return (
    camera && { camera, mode: fields.get("mode") === "walk" ? "walk" : "fly", hour: parseHour(fields.get("time")) }
  );
}

export function linkTo({ camera: { eye, target }, mode, hour }: Place): string {
  const [east, up, south] = [target[0] - eye[0], target[1] - eye[1], target[2] - eye[2]];
  const angles = [Math.atan2(east, -south), Math.atan2(up, Math.hypot(east, south))].map((angle) => angle / DEGREE);
  const rounded = (value: number) => String(Number(value.toFixed(2)));
  const fields = [`view=${[...eye, ...angles].map(rounded).join(",")}`];
  if (hour !== undefined) fields.push(`time=${rounded(hour)}`);
  if (mode === "walk") fields.push("mode=walk");
  return new URL(`#${fields.join("&")}`, location.href).href;
}
