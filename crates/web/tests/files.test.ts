// Files that are dropped on the element.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import type { Visit } from "./rig/browser.js";
import { suite } from "./rig/suite.js";
import { escarp, eventually, scratch } from "./rig/tools.js";
import { CELL, assertLooksLike, hills, hillsAt, nativePicture, pictureOf } from "./rig/worlds.js";

const { server, visit } = await suite();
const folder = scratch();
writeFileSync(join(folder, "small.asc"), hills(65));

function converted(name: string): Buffer {
  escarp("convert", join(folder, "small.asc"), "--out", join(folder, name));
  return readFileSync(join(folder, name));
}

async function assertShows(page: Visit, side: number): Promise<void> {
  const extent = () => page.page.evaluate(() => view.details?.extent[0]);
  await eventually("the file is on show", async () => {
    await page.drawn();
    return (await extent()) === (side - 1) * CELL;
  });
  assert.equal(
    await page.page.evaluate(({ x, z }) => view.heightAt(x, z), { x: 9 * CELL, z: 40 * CELL }),
    hillsAt(9, 40),
  );
}

test("a dropped GeoTIFF is drawn as it is natively, and goes nowhere", async () => {
  const page = await visit("still no-controls");
  await page.page.getByText("Drop a heightmap").waitFor();
  await page.drop({ "small.tif": converted("small.tif") });
  await assertShows(page, 65);
  await page.page.evaluate(() => view.shadowRoot?.querySelector<HTMLElement>("[aria-label=Dismiss]")?.click());
  const picture = await pictureOf(page);
  const expected = nativePicture(join(folder, "small.tif"), await page.camera(), "480x270", "--shading", "plain");
  assertLooksLike("dropped", picture, expected);
  assert.deepEqual(
    page.requests.filter((url) => !/\/(page\.html|favicon\.ico|escarp-view\/[\w-]+\.(js|wasm))$/.test(url)),
    [],
  );
  await page.finish();
});

test("each kind of drop takes the place of the last", async () => {
  const page = await (await visit('src="hills.escarp" still')).drawn();
  await page.drop({ "map.asc.gz": gzipSync(hills(50)) });
  await assertShows(page, 50);
  await page.drop({ "map.asc.aux.xml": Buffer.from("<PAMDataset/>"), "map.asc": hills(60) });
  await assertShows(page, 60);
  await page.drop({ "world.toml": Buffer.from("version = 1") });
  assert.match(await page.error(), /bake it to a pack/);
  await page.page.locator("input[type=file]").setInputFiles(join(server.root, "hills.escarp"));
  await assertShows(page, 513);
  await eventually("the others' workers have ended", () => page.page.workers().length === 1);
  await page.finish();
});

test("a guess about a file is shown", async () => {
  const page = await visit("still");
  await page.drop({ "small.r16": converted("small.r16") });
  assert.match(await (await page.drawn()).message.innerText(), /cell/);
  await page.finish();
});

test("a file that cannot be read is named, as text, and the world stays", async () => {
  const page = await (await visit('src="hills.escarp" still')).drawn();
  const name = "<img src=x onerror=alert(1)>.tif";
  await page.drop({ [name]: converted("cut.tif").subarray(0, 500) });
  assert((await page.error()).includes(name));
  assert.equal(await page.page.locator("img").count(), 0);
  assert.equal(await page.page.evaluate(() => view.heightAt(0, 0)), hillsAt(0, 0));
  await page.finish();
});
