// Escarp and MapLibre GL JS, each showing a map from a pose, in one colour and lit by the sun.

import type * as MapLibre from "maplibre-gl";

import type { Camera, Point } from "../../dist/escarp-view.js";
import type { Visit } from "../rig/browser.js";
import type { Nginx } from "../rig/nginx.js";
import { EQUATOR, TILE, type Tiling } from "./terrain-rgb.js";

/** A page whose view has settled, and which can turn a little for each frame. */
export interface Contender {
  startTurning(): Promise<unknown>;
  frames(): Promise<number>;
}

export async function showEscarp(visit: Visit, server: Nginx, camera: Camera, attributes: string): Promise<Contender> {
  await visit.show(server, `${attributes} shading="plain" keep-detail no-controls`);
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
  return { startTurning: () => visit.page.evaluate(turn, camera), frames: () => visit.frames() };
}

export async function showMapLibre(visit: Visit, server: Nginx, camera: Camera, tiling: Tiling): Promise<Contender> {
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
  return { startTurning, frames: () => state.evaluate(({ frames }) => frames) };
}
