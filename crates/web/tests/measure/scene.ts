// A heightmap in memory, and six poses over it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Camera } from "../../dist/escarp-view.js";
import { escarp, scratch } from "../rig/tools.js";

/** Metres above the ground and degrees above level: two each on foot, flying low and flying high. */
const VIEWS = [
  { clearance: 2, pitch: 0 },
  { clearance: 2, pitch: -4 },
  { clearance: 120, pitch: -8 },
  { clearance: 200, pitch: -12 },
  { clearance: 1200, pitch: -18 },
  { clearance: 2500, pitch: -30 },
];
/** The camera stands on the highest sample within this many, so that its view is not a wall. */
const REACH = 16;

export class Scene {
  /** Samples along a side. */
  readonly side: number;
  /** In metres. */
  readonly cell: number;
  /** Little-endian floats, north row first. */
  readonly bytes: Buffer;

  constructor(map: string) {
    const info = JSON.parse(escarp("info", map, "--json")) as { width: number; height: number; cell_size: number[] };
    const [across = NaN, down = NaN] = info.cell_size;
    assert(info.width === info.height && Math.abs(across / down - 1) < 0.01, "the map and its cells must be square");
    const raw = join(scratch(), "map.r32");
    escarp("convert", map, "--voids", "fill", "--out", raw);
    this.side = info.width;
    this.cell = across;
    this.bytes = readFileSync(raw);
  }

  /** The edge repeats. */
  heightAt(column: number, row: number): number {
    const last = this.side - 1;
    return this.bytes.readFloatLE(4 * (Math.min(row, last) * this.side + Math.min(column, last)));
  }

  /** Evenly spaced on a ring around the middle, and looking inward. */
  poses(): Camera[] {
    return VIEWS.map(({ clearance, pitch }, index) => {
      const bearing = (2 * Math.PI * (index + 0.25)) / VIEWS.length;
      const [east, south] = [Math.cos(bearing), Math.sin(bearing)];
      const onRing = (outward: number) => Math.round(this.side * (0.5 + 0.3 * outward));
      const { column, row, height } = this.#summitNear(onRing(east), onRing(south));
      const [x, y, z] = [column * this.cell, height + clearance, row * this.cell];
      const rise = Math.tan((pitch * Math.PI) / 180);
      return { eye: [x, y, z], target: [x - 1000 * east, y + 1000 * rise, z - 1000 * south] };
    });
  }

  #summitNear(middleColumn: number, middleRow: number): { column: number; row: number; height: number } {
    const around = (middle: number) => Array.from({ length: 2 * REACH + 1 }, (_, step) => middle - REACH + step);
    const samples = around(middleRow).flatMap((row) =>
      around(middleColumn).map((column) => ({ column, row, height: this.heightAt(column, row) })),
    );
    return samples.reduce((best, sample) => (sample.height > best.height ? sample : best));
  }
}
