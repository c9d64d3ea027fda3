// Escarp and MapLibre GL JS, on the same map and from the same poses, each in one colour and lit by the sun.

import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import type * as MapLibre from "maplibre-gl";
import type { Browser } from "playwright-core";

import type { Camera, Point } from "../../dist/escarp-view.js";
import { Visit, launch } from "../rig/browser.js";
import { PACKAGE, ROOT, escarp, sleep } from "../rig/tools.js";
import { type Setting, serve } from "./setting.js";
import { EQUATOR, TILE, type Tiling, writeTiles } from "./terrain-rgb.js";

const PICTURES = join(ROOT, "target/tmp/web");

/** A page whose view has settled, and which can turn a little for each frame. */
interface Contender {
  visit: Visit;
  startTurning(): Promise<unknown>;
  frames(): Promise<number>;
}

async function showEscarp(visit: Visit, setting: Setting, camera: Camera, pixelError: string): Promise<Contender> {
  await visit.show(
    setting.server,
    `backend="${setting.backend}" pixel-error="${pixelError}" shading="plain" keep-detail no-controls`,
  );
  await visit.page.evaluate((camera) => {
    [view.src, view.camera] = ["world.escarp", camera];
    return view.settled();
  }, camera);
  const turn = ({ eye, target: [x, y, z] }: Camera) => {
    const step = (now: number) => {
      view.camera = { eye, target: [x + Math.sin(now / 500), y, z + Math.cos(now / 500)] };
      requestAnimationFrame(step);
    };
    step(0);
  };
  return { visit, startTurning: () => visit.page.evaluate(turn, camera), frames: () => visit.frames() };
}

async function showMapLibre(visit: Visit, { server }: Setting, camera: Camera, tiling: Tiling): Promise<Contender> {
  server.write(
    "map.html",
    '<!doctype html><body style="margin: 0"><div id="map" style="height: 100vh; overflow: hidden"></div>',
  );
  await visit.page.goto(server.url("map.html"));
  const state = await visit.page.evaluateHandle(
    async ({ camera, tiling, script, tiles, tileSize, equator }) => {
      const { Map, MercatorCoordinate } = (await import(script)) as typeof MapLibre;
      const placeOf = ([x, , z]: Point) =>
        new MercatorCoordinate(0.5 + (x * tiling.scale) / equator, 0.5 + (z * tiling.scale) / equator).toLngLat();
      const corner = new MercatorCoordinate(
        0.5 + 2 ** -tiling.coarsestZoom,
        0.5 + 2 ** -tiling.coarsestZoom,
      ).toLngLat();
      const bounds: [number, number, number, number] = [1e-6, corner.lat + 1e-6, corner.lng - 1e-6, -1e-6];
      const map = new Map({ container: "map", attributionControl: false, maxPitch: 180, centerClampedToGround: false });
      map.setVerticalFieldOfView(60);
      const { eye, target } = camera;
      map.jumpTo(
        map.calculateCameraOptionsFromTo(
          placeOf(eye),
          eye[1] * tiling.scale,
          placeOf(target),
          target[1] * tiling.scale,
        ),
      );
      // One source serves the mesh and the light, which is the fewest bytes.
      const zooms = { minzoom: tiling.coarsestZoom, maxzoom: tiling.finestZoom };
      map.setStyle({
        version: 8,
        sources: { heights: { type: "raster-dem", tiles: [tiles], tileSize, bounds, ...zooms } },
        terrain: { source: "heights", exaggeration: tiling.scale },
        layers: [
          { id: "ground", type: "background", paint: { "background-color": "#bbb" } },
          { id: "light", type: "hillshade", source: "heights" },
        ],
      });
      await map.once("idle");
      const state = { map, frames: 0 };
      map.on("render", () => state.frames++);
      return state;
    },
    {
      camera,
      tiling,
      script: "/maplibre/maplibre-gl.mjs",
      tiles: server.url("tiles/{z}/{x}/{y}.png"),
      tileSize: TILE,
      equator: EQUATOR,
    },
  );
  const startTurning = () =>
    state.evaluate(({ map }) => {
      const bearing = map.getBearing();
      const step = (now: number) => {
        map.setBearing(bearing + 0.06 * Math.sin(now / 500));
        requestAnimationFrame(step);
      };
      step(0);
    });
  return { visit, startTurning, frames: () => state.evaluate(({ frames }) => frames) };
}

/** When the next frame is counted, and its number. */
async function nextFrame(contender: Contender): Promise<{ at: number; frames: number }> {
  const before = await contender.frames();
  for (;;) {
    const frames = await contender.frames();
    if (frames > before) return { at: performance.now(), frames };
    await sleep(5);
  }
}

async function measure(
  browser: Browser,
  setting: Setting,
  seconds: number,
  picture: string,
  show: (visit: Visit) => Promise<Contender>,
) {
  const before = setting.server.sent(/escarp$|^\/tiles/);
  const contender = await show(await Visit.blank(browser, { viewport: setting.viewport }));
  await contender.visit.page.screenshot({ path: join(PICTURES, picture) });
  // This takes in whatever either goes on to fetch in case it is needed.
  await sleep(1000);
  const kilobytes = (setting.server.sent(/escarp$|^\/tiles/) - before) / 1e3;

  await contender.startTurning();
  await sleep(seconds * 400);
  const first = await nextFrame(contender);
  await sleep(seconds * 1e3);
  const last = await nextFrame(contender);
  await contender.visit.close();
  return { kilobytes, milliseconds: (last.at - first.at) / (last.frames - first.frames) };
}

export async function besideMapLibre(
  setting: Setting,
  map: string,
  path: string,
  seconds: number,
  pixelError: string,
): Promise<void> {
  const { poses } = JSON.parse(readFileSync(path, "utf8")) as { poses: Camera[] };
  mkdirSync(PICTURES, { recursive: true });
  serve(setting, "maplibre", join(PACKAGE, "node_modules/maplibre-gl/dist"));
  escarp("bake", map, "--out", join(setting.server.root, "world.escarp"));
  const browser = await launch("webgpu");
  const first = await (await Visit.blank(browser)).show(setting.server, 'src="world.escarp" shading="plain"');
  const width = await (await first.drawn()).page.evaluate(() => view.details?.extent[0] ?? NaN);
  await first.close();
  const tiling = writeTiles(setting.server, map, width);

  const rows = [];
  for (const [index, camera] of poses.entries()) {
    const ours = await measure(browser, setting, seconds, `escarp-${index}.png`, (it) =>
      showEscarp(it, setting, camera, pixelError),
    );
    const theirs = await measure(browser, setting, seconds, `maplibre-${index}.png`, (it) =>
      showMapLibre(it, setting, camera, tiling),
    );
    rows.push({
      "Escarp, KB": ours.kilobytes,
      "MapLibre, KB": theirs.kilobytes,
      "Escarp, ms": ours.milliseconds,
      "MapLibre, ms": theirs.milliseconds,
    });
  }
  await browser.close();
  console.table(
    rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, Math.round(value)]))),
  );
  const mean = (ratios: number[]) =>
    (ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length)).toFixed(2);
  const bytes = mean(rows.map((row) => row["Escarp, KB"] / row["MapLibre, KB"]));
  const time = mean(rows.map((row) => row["Escarp, ms"] / row["MapLibre, ms"]));
  console.log(
    `As geometric means, Escarp takes ${bytes} of the bytes and ${time} of the time. The pictures are in ${PICTURES}.`,
  );
}
