// Cuts a map into Terrain-RGB tiles, with a pixel for each sample, so that nothing is resampled.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { PNG } from "pngjs";

import type { Nginx } from "../rig/nginx.js";
import { escarp, scratch } from "../rig/tools.js";

/** MapLibre's default. */
export const TILE = 512;
export const EQUATOR = 2 * Math.PI * 6371008.8;

/** The map's north-west corner is on the equator at Greenwich, and it is scaled to fit the pixels of a zoom level. */
export interface Tiling {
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

/** Writes `tiles/ZOOM/X/Y.png`. The map is square, with 2ⁿ + 1 samples a side and `width` metres. */
export function writeTiles(server: Nginx, map: string, width: number): Tiling {
  const raw = join(scratch(), "map.r32");
  escarp("convert", map, "--out", raw);
  const heights = readFileSync(raw);
  const side = Math.sqrt(heights.length / 4);
  const levels = Math.log2((side - 1) / TILE);
  assert(Number.isInteger(levels) && levels >= 0, "the map must be square, with 513, 1025, 2049... samples a side");
  const coarsestZoom = Math.round(Math.log2(EQUATOR / width));

  for (let level = 0; level <= levels; level++) {
    const [zoom, stride] = [coarsestZoom + level, 2 ** (levels - level)];
    for (let index = 0; index < 4 ** level; index++) {
      const [x, y] = [index % 2 ** level, Math.floor(index / 2 ** level)];
      const sample = (tile: number, pixel: number) => (tile * TILE + pixel) * stride + Math.floor(stride / 2);
      const png = tile((column, row) => heights.readFloatLE(4 * (sample(y, row) * side + sample(x, column))));
      server.write(`tiles/${zoom}/${2 ** (zoom - 1) + x}/${2 ** (zoom - 1) + y}.png`, png);
    }
  }
  return { coarsestZoom, finestZoom: coarsestZoom + levels, scale: EQUATOR / 2 ** coarsestZoom / width };
}
