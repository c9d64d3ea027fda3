// How much of a pack has been asked for when the GPU has finished its first picture.

import { statSync } from "node:fs";
import { basename } from "node:path";

import { Visit } from "../rig/browser.js";
import type { Nginx } from "../rig/nginx.js";
import { type Setting, serve } from "./setting.js";

/** It counts every range that has been asked for by then, whether or not it has come. */
export async function bytesBeforeFirstPicture(visit: Visit, server: Nginx, attributes: string): Promise<number> {
  let bytes = 0;
  visit.page.on("request", (request) => {
    const [first = 1, last = 0] = request.headers().range?.match(/\d+/g)?.map(Number) ?? [];
    bytes += last - first + 1;
  });
  await visit.show(server, attributes);
  await visit.page.evaluate(
    () =>
      new Promise((resolve, reject) => {
        view.addEventListener("load", resolve);
        view.addEventListener("error", ({ message }) => reject(new Error(message)));
      }),
  );
  return bytes;
}

export async function firstPicture(setting: Setting, pack: string): Promise<void> {
  serve(setting, "world.escarp", pack);
  const { server, browser, viewport } = setting;
  for (const backend of setting.backends) {
    const visit = await Visit.blank(browser, { viewport });
    const bytes = await bytesBeforeFirstPicture(visit, server, `src="world.escarp" backend="${backend}"`);
    const megabytes = (statSync(pack).size / 1e6).toFixed(1);
    console.log(`${basename(pack)}, ${megabytes} MB, ${backend}: ${(bytes / 1e3).toFixed(0)} KB asked for`);
    await visit.finish();
  }
}
