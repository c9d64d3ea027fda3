// The bytes and the frame times of Escarp and of MapLibre GL JS, on the same map and from the same poses.

import { join } from "node:path";

import { Visit } from "../rig/browser.js";
import { KEPT, PACKAGE, escarp, sleep } from "../rig/tools.js";
import { type Contender, showEscarp, showMapLibre } from "./contenders.js";
import { Scene } from "./scene.js";
import { type Setting, serve } from "./setting.js";
import { writeTiles } from "./terrain-rgb.js";

export interface Method {
  /** How long frames are timed for. */
  seconds: number;
  pixelError: number;
  /** Which to take, if not all. */
  poses: number[] | undefined;
}

interface Reading {
  settledKilobytes: number;
  /** With all that it goes on to fetch once the camera has moved. */
  movedKilobytes: number;
  frameMilliseconds: number;
}

/** When the next frame is counted, and its number. */
async function nextFrame(contender: Contender): Promise<{ at: number; frames: number }> {
  const before = await contender.frames();
  for (;;) {
    const frames = await contender.frames();
    if (frames > before) return { at: performance.now(), frames };
    await sleep(10);
  }
}

async function measure(
  { server, browser, viewport }: Setting,
  seconds: number,
  picture: string,
  show: (visit: Visit) => Promise<Contender>,
): Promise<Reading> {
  const fetched = server.counter(/escarp$|^\/tiles/);
  const visit = await Visit.blank(browser, { viewport });
  const contender = await show(visit);
  await visit.page.screenshot({ path: join(KEPT, `${picture}.png`) });
  const settled = fetched();

  await contender.startTurning();
  for (let before = NaN; fetched() !== before;) {
    before = fetched();
    await Promise.all([sleep(700), nextFrame(contender).then(() => nextFrame(contender))]);
  }
  const first = await nextFrame(contender);
  await sleep(seconds * 1e3);
  const last = await nextFrame(contender);
  await visit.close();
  return {
    settledKilobytes: Math.round(settled / 1e3),
    movedKilobytes: Math.round(fetched() / 1e3),
    frameMilliseconds: Math.round((last.at - first.at) / (last.frames - first.frames)),
  };
}

export async function besideMapLibre(setting: Setting, map: string, method: Method): Promise<void> {
  const { server } = setting;
  const scene = new Scene(map);
  const tiling = writeTiles(scene);
  serve(setting, "tiles", tiling.folder);
  serve(setting, "maplibre", join(PACKAGE, "node_modules/maplibre-gl/dist"));
  escarp("bake", map, "--voids", "fill", "--out", join(server.root, "world.escarp"));

  const pairs: { backend: string; ours: Reading; theirs: Reading }[] = [];
  for (const [pose, camera] of scene.poses().entries()) {
    if (method.poses?.includes(pose) === false) continue;
    const theirs = await measure(setting, method.seconds, `maplibre-${pose}`, (visit) =>
      showMapLibre(visit, server, camera, tiling),
    );
    console.log(`pose ${pose}, MapLibre: ${JSON.stringify(theirs)}`);
    for (const backend of setting.backends) {
      const ours = await measure(setting, method.seconds, `${backend}-${pose}`, (visit) =>
        showEscarp(visit, server, camera, `backend="${backend}" pixel-error="${method.pixelError}"`),
      );
      console.log(`pose ${pose}, ${backend}: ${JSON.stringify(ours)}`);
      pairs.push({ backend, ours, theirs });
    }
  }

  for (const backend of setting.backends) {
    const own = pairs.filter((pair) => pair.backend === backend);
    for (const figure of ["settledKilobytes", "movedKilobytes", "frameMilliseconds"] as const) {
      const product = own.reduce((product, { ours, theirs }) => (product * ours[figure]) / theirs[figure], 1);
      console.log(`${backend}, ${figure}: ${(product ** (1 / own.length)).toFixed(2)} of MapLibre's`);
    }
  }
  console.log(`Those are geometric means. The pictures are in ${KEPT}.`);
}
