// Memory, and the page's long tasks, over a long flight back and forth across a map with full shading.

import type { Browser } from "playwright-core";

import { Visit } from "../rig/browser.js";
import { run, sleep } from "../rig/tools.js";
import { type Setting, serve } from "./setting.js";

const LEGS = 20;
/** The route repeats, so that each lap needs what the last did. */
const LEGS_A_LAP = 4;

/** In MiB, for each kind of process. */
async function residentMemory(browser: Browser): Promise<Record<string, number>> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const sizeOf = (kind: string) => {
    const ids = processInfo.filter(({ type }) => type === kind).map(({ id }) => id);
    return Math.round(Math.max(...run("ps", "-o", "rss=", "-p", ids.join(",")).trim().split(/\s+/).map(Number)) / 1024);
  };
  return { "page and worker, MiB": sizeOf("renderer"), "GPU process, MiB": sizeOf("GPU") };
}

/** Crosses the middle of the map in so many `seconds`, 300 m up. */
function flyLeg({ bearing, seconds }: { bearing: number; seconds: number }): Promise<void> {
  const [width = 0, depth = 0] = view.details?.extent ?? [];
  const [east, south] = [Math.cos(bearing), Math.sin(bearing)];
  const started = performance.now();
  const step = async (): Promise<void> => {
    const share = (performance.now() - started) / 1e3 / seconds;
    const [x, z] = [width * (0.5 + 0.4 * (share - 0.5) * east), depth * (0.5 + 0.4 * (share - 0.5) * south)];
    const y = ((await view.heightAt(x, z)) ?? 0) + 300;
    view.camera = { eye: [x, y, z], target: [x + east, y - 0.2, z + south] };
    if (share < 1) return new Promise(requestAnimationFrame).then(step);
  };
  return step();
}

export async function flight(setting: Setting, pack: string, backend: string, seconds: number): Promise<void> {
  serve(setting, "world.escarp", pack);
  const { server, browser, viewport } = setting;
  const visit = await Visit.blank(browser, { viewport });
  const fetched = server.counter(/escarp$/);
  await (await visit.show(server, `src="world.escarp" backend="${backend}" keep-detail`)).drawn();
  const longTasks = await visit.page.evaluateHandle(() => {
    const durations: number[] = [];
    const observer = new PerformanceObserver((list) =>
      durations.push(...list.getEntries().map((task) => task.duration)),
    );
    observer.observe({ type: "longtask" });
    return durations;
  });

  const rows = [];
  for (let leg = 0; leg < LEGS; leg++) {
    await visit.page.evaluate(flyLeg, { bearing: 2.4 * (leg % LEGS_A_LAP), seconds: seconds / LEGS });
    const { frames, memoryBytes } = await visit.page.evaluate(() => view.statistics);
    const engine = { "fetched, MB": Math.round(fetched() / 1e6), "engine, MiB": memoryBytes >> 20 };
    rows.push({ frames, ...engine, ...(await residentMemory(browser)) });
  }
  console.table(rows);
  console.log(`${backend}: tasks of over 50 ms on the page's thread: ${JSON.stringify(await longTasks.jsonValue())}`);

  // An empty list would mean nothing if the observer were deaf.
  const heard = await longTasks.evaluate((durations) => {
    setTimeout(() => {
      for (const end = performance.now() + 80; performance.now() < end;);
    });
    return durations.length;
  });
  await sleep(2000);
  if ((await longTasks.jsonValue()).length === heard) throw new Error("the browser does not report long tasks");
  await visit.finish();
}
