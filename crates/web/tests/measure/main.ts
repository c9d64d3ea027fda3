// `npm run measure`: the figures in docs/performance.md. Times mean something only on an idle machine.

import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { Nginx } from "../rig/nginx.js";
import { firstPicture } from "./first-picture.js";
import { flight } from "./flight.js";
import { besideMapLibre } from "./maplibre.js";

const USAGE = `usage: npm run measure -- first-picture PACK...
       npm run measure -- maplibre MAP.tif CAMERA-PATH.json [--size 1280x720] [--seconds 5] [--pixel-error 2]
       npm run measure -- flight PACK [--size 1280x720] [--seconds 600]
All take --backend webgpu or webgl2. ESCARP names the escarp command.`;

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  options: { size: text, seconds: text, backend: text, "pixel-error": text },
  allowPositionals: true,
});
const [check, ...names] = positionals;
const [first, second] = names.map((name) => resolve(process.env.INIT_CWD ?? ".", name));
const [width = 1280, height = 720] = values.size?.split("x").map(Number) ?? [];
const setting = { server: new Nginx(), viewport: { width, height }, backend: values.backend ?? "webgl2" };

await setting.server.start();
if (check === "first-picture" && first) {
  for (const name of names) await firstPicture(setting, resolve(process.env.INIT_CWD ?? ".", name));
} else if (check === "maplibre" && first && second) {
  await besideMapLibre(setting, first, second, Number(values.seconds ?? 5), values["pixel-error"] ?? "2");
} else if (check === "flight" && first) {
  await flight(setting, first, Number(values.seconds ?? 600));
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
setting.server.stop();
