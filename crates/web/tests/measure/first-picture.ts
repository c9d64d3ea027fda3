// How much of a pack has been asked for when its first picture is drawn.

import { statSync } from "node:fs";
import { basename } from "node:path";

import { Visit, launch } from "../rig/browser.js";
import { type Setting, serve } from "./setting.js";

/** It counts every range that has been asked for by then, whether or not it has come. */
export async function bytesBeforeFirstPicture(
  visit: Visit,
  attributes: string,
  { server }: Pick<Setting, "server">,
): Promise<number> {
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
  const browser = await launch("webgpu");
  const visit = await Visit.blank(browser, { viewport: setting.viewport });
  const started = performance.now();
  const bytes = await bytesBeforeFirstPicture(visit, `src="world.escarp" backend="${setting.backend}"`, setting);
  const [seconds, megabytes] = [(performance.now() - started) / 1e3, statSync(pack).size / 1e6];
  console.log(
    `${basename(pack)}, ${megabytes.toFixed(1)} MB: ${(bytes / 1e3).toFixed(0)} KB asked for, in ${seconds.toFixed(1)} s`,
  );
  await browser.close();
}
