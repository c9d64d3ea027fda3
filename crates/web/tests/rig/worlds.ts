// The worlds that the tests show, and how pictures of them are compared.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Camera } from "../../dist/escarp-view.js";
import type { Visit } from "./browser.js";
import { KEPT, escarp, example, scratch } from "./tools.js";

export const SIDE = 513;
export const CELL = 8;

/** In quarters of a metre, which a pack keeps exactly. */
export function hillsAt(column: number, row: number): number {
  const height = 300 + 200 * Math.sin(column / 40) * Math.cos(row / 55) + 12 * Math.sin(column / 3 + row / 5);
  return Math.round(height * 4) / 4;
}

/** An Esri ASCII grid. */
export function hills(side = SIDE): Buffer {
  const indices = [...Array(side).keys()];
  const rows = indices.map((row) => indices.map((column) => hillsAt(column, row)).join(" "));
  return Buffer.from(`ncols ${side}\nnrows ${side}\nxllcorner 0\nyllcorner 0\ncellsize ${CELL}\n${rows.join("\n")}\n`);
}

export function bakeHills(pack: string, side = SIDE): void {
  const map = join(scratch(), "hills.asc");
  writeFileSync(map, hills(side));
  escarp("bake", map, "--out", pack);
}

/** Forest, grass, a river and the sea. */
export function bakeValley(pack: string): void {
  const world = join(scratch(), "valley.toml");
  const text = `version = 1
    landscape = { seed = 7, size = 513, cell-size = 8 }
    river = [{ points = [[1500, 1300], [2300, 1200], [3100, 2100]], width = 30 }]`;
  writeFileSync(world, text);
  escarp("bake", world, "--out", pack);
}

/** What `escarp render` draws. */
export function nativePicture(input: string, camera: Camera, size: string, ...options: string[]): string {
  const [folder, path] = [scratch(), join(scratch(), "path.json")];
  writeFileSync(path, JSON.stringify([camera]));
  escarp(
    "render",
    input,
    "--camera-path",
    path,
    "--size",
    size,
    "--anti-aliasing",
    "fxaa",
    "--out",
    folder,
    ...options,
  );
  return join(folder, "0000.png");
}

/** The page, once it has settled. */
export async function pictureOf(visit: Visit): Promise<string> {
  const path = join(scratch(), "page.png");
  await visit.settled();
  await visit.page.screenshot({ path });
  return path;
}

export function flip(reference: string, picture: string): number {
  return Number(example("flip", reference, picture));
}

/** Both pictures are left in `target/tmp/web`. */
export function assertLooksLike(name: string, picture: string, reference: string, limit = 0.04): void {
  const error = flip(reference, picture);
  mkdirSync(KEPT, { recursive: true });
  copyFileSync(picture, join(KEPT, `${name}-drawn.png`));
  copyFileSync(reference, join(KEPT, `${name}-expected.png`));
  console.log(`${name}: mean FLIP ${error.toFixed(4)}`);
  assert(error <= limit, `${name} is off by a FLIP of ${error}; see ${KEPT}`);
}
