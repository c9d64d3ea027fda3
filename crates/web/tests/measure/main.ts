// `npm run measure`: the figures in docs/performance.md. Times mean something only on an idle machine.

import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { launch } from "../rig/browser.js";
import { Nginx } from "../rig/nginx.js";
import { besideMapLibre } from "./comparison.js";
import { firstPicture } from "./first-picture.js";
import { flight } from "./flight.js";

const USAGE = `usage: npm run measure -- first-picture PACK...
       npm run measure -- maplibre MAP [--seconds 3] [--pixel-error 2] [--pose 0]...
       npm run measure -- flight PACK [--seconds 600]
All take --size 1280x720, and --backend webgpu or webgl2 in place of both. ESCARP names the escarp command.`;

const [text, list] = [{ type: "string" }, { type: "string", multiple: true }] as const;
const { values, positionals } = parseArgs({
  options: { size: text, seconds: text, "pixel-error": text, backend: list, pose: list },
  allowPositionals: true,
});
const [check = "", ...names] = positionals;
const inputs = names.map((name) => resolve(process.env.INIT_CWD ?? ".", name));
if (!["first-picture", "maplibre", "flight"].includes(check) || inputs.length === 0) {
  console.error(USAGE);
  process.exit(2);
}

const [width = 1280, height = 720] = values.size?.split("x").map(Number) ?? [];
const backends = values.backend ?? ["webgl2", "webgpu"];
const setting = { server: new Nginx(), browser: await launch("webgpu"), viewport: { width, height }, backends };
await setting.server.start();
for (const input of inputs) {
  if (check === "first-picture") {
    await firstPicture(setting, input);
  } else if (check === "maplibre") {
    const [seconds, pixelError] = [Number(values.seconds ?? 3), Number(values["pixel-error"] ?? 2)];
    await besideMapLibre(setting, input, { seconds, pixelError, poses: values.pose?.map(Number) });
  } else {
    for (const backend of backends) await flight(setting, input, backend, Number(values.seconds ?? 600));
  }
}
await setting.browser.close();
setting.server.stop();
