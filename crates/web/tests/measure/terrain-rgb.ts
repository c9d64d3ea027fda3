// Cuts a map into Terrain-RGB tiles, with a pixel for each sample, so that nothing is resampled.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { PNG } from "pngjs";

import { KEPT } from "../rig/tools.js";
import type { Scene } from "./scene.js";

/** MapLibre's default. */
export const TILE = 512;
export const EQUATOR = 2 * Math.PI * 6371008.8;

/** The map's north-west corner is on the equator at Greenwich, and it is scaled to fit the pixels of a zoom level. */
export interface Tiling {
  folder: string;
  finestZoom: number;
  /** The zoom level at which one tile holds it all. */
  coarsestZoom: number;
  /** MapLibre's metres to one of the map's. */
  scale: number;
}

function tile(heightAt: (column: number, row: number) => number): Buffer {
  const png = new PNG({ width: TILE, height: TILE });
  for (let pixel = 0; pixel < TILE * TILE; pixel++) {
    const tenths = Math.round((heightAt(pixel % TILE, Math.floor(pixel / TILE)) + 10_000) * 10);
    png.data.writeUInt32BE(tenths * 256 + 255, pixel * 4);
  }
  return PNG.sync.write(png, { colorType: 2, deflateLevel: 9, deflateStrategy: 1 });
}

/** Writes `ZOOM/X/Y.png`, unless an earlier run has. */
export function writeTiles(scene: Scene): Tiling {
  const levels = Math.max(0, Math.ceil(Math.log2((scene.side - 1) / TILE)));
  const width = TILE * 2 ** levels * scene.cell;
  const coarsestZoom = Math.round(Math.log2(EQUATOR / width));
  const folder = join(KEPT, `tiles-${createHash("sha256").update(scene.bytes).digest("hex").slice(0, 16)}`);

  for (let level = 0; level <= levels; level++) {
    const [zoom, stride] = [coarsestZoom + level, 2 ** (levels - level)];
    const sample = (tile: number, pixel: number) => (tile * TILE + pixel) * stride + Math.floor(stride / 2);
    for (let index = 0; index < 4 ** level; index++) {
      const [x, y] = [index % 2 ** level, Math.floor(index / 2 ** level)];
      const path = join(folder, `${zoom}/${2 ** (zoom - 1) + x}/${2 ** (zoom - 1) + y}.png`);
      if (existsSync(path)) continue;
      const png = tile((column, row) => scene.heightAt(sample(x, column), sample(y, row)));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, png);
    }
  }
  return { folder, coarsestZoom, finestZoom: coarsestZoom + levels, scale: EQUATOR / 2 ** coarsestZoom / width };
}
