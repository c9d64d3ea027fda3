// What `scripts/web` and `npm pack` make.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Visit } from "./rig/browser.js";
import { suite } from "./rig/suite.js";
import { ESCARP, PACKAGE, ROOT, run, scratch } from "./rig/tools.js";
import { hillsAt } from "./rig/worlds.js";

const { server, browser } = await suite();
const web = (...args: string[]) => run("env", `ESCARP=${ESCARP}`, join(ROOT, "scripts/web"), ...args);

test("the folder of scripts/web shows its world from any path, and asks nothing of any other", async () => {
  web(join(server.root, "hills.escarp"), "--exaggeration", "2", "--out", join(server.root, "my site"));
  const page = await Visit.blank(browser, { viewport: { width: 160, height: 90 } });
  await page.page.goto(server.url("my site/"));
  await page.drawn();
  assert.equal(
    await page.page.evaluate(() => document.querySelector("escarp-view")?.heightAt(0, 0)),
    2 * hillsAt(0, 0),
  );
  assert.deepEqual(
    page.requests.filter((url) => !url.startsWith(server.url("my%20site/"))),
    [],
  );
  await page.finish();
});

test("scripts/web leaves another's page alone", () => {
  server.write("mine/index.html", "Mine");
  assert.throws(() => web("--out", join(server.root, "mine")), /is not Escarp's/);
  assert.equal(readFileSync(join(server.root, "mine/index.html"), "utf8"), "Mine");
  assert.throws(() => web("map.tif"), /usage/);
});

test("the package works as it is unpacked, and its types check", async () => {
  const [folder, unpacked] = [scratch(), join(server.root, "node_modules/escarp-view")];
  const name = run("npm", "pack", PACKAGE, "--ignore-scripts", "--silent", "--pack-destination", folder).trim();
  mkdirSync(unpacked, { recursive: true });
  run("tar", "--extract", "--file", join(folder, name), "--strip-components=1", "--directory", unpacked);

  const program = join(server.root, "program.mts");
  const use = `import type { Camera } from "escarp-view";
    const view = document.createElement("escarp-view");
    const camera: Camera | undefined = view.camera;
    const height: number | null = await view.heightAt(1, 2);
    // @ts-expect-error
    view.mode = "swim";`;
  writeFileSync(program, use);
  run(
    join(PACKAGE, "node_modules/.bin/tsc"),
    program,
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--typeRoots",
    folder,
  );

  const page = await Visit.blank(browser);
  await page.show(server, 'src="hills.escarp" shading="plain"', "/node_modules/escarp-view/dist/escarp-view.js");
  await (await page.drawn()).finish();
});
