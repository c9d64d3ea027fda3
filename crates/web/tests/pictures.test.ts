// What the browser draws, against what `escarp render` does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import type { Camera } from "../dist/escarp-view.js";
import { bytesBeforeFirstPicture } from "./measure/first-picture.js";
import { Visit, launch } from "./rig/browser.js";
import { suite } from "./rig/suite.js";
import { PACKAGE, escarp, eventually, scratch } from "./rig/tools.js";
import { CELL, SIDE, assertLooksLike, bakeHills, bakeValley, flip, nativePicture, pictureOf } from "./rig/worlds.js";

/** The FLIP that the two rasterisers leave between them. */
const SAME_TRIANGLES = 0.01;
const CAMERA: Camera = { eye: [2350, 900, 1150], target: [2700, 800, 1650] };

const { server, browser, visit } = await suite();
const valley = join(server.root, "valley.escarp");
bakeValley(valley);
const large = join(server.root, "large.escarp");
bakeHills(large, 1025);
const expected = nativePicture(valley, CAMERA, "480x270");
const ON_FOOT = onFoot(2450, 1380);
const expectedOnFoot = nativePicture(valley, ON_FOOT, "480x270");

function onFoot(x: number, z: number): Camera {
  const raw = join(scratch(), "valley.r32");
  escarp("convert", valley, "--out", raw);
  const y = readFileSync(raw).readFloatLE(4 * (Math.round(z / CELL) * SIDE + Math.round(x / CELL))) + 5;
  return { eye: [x, y, z], target: [x + 50, y - 5, z + 100] };
}

for (const backend of ["webgpu", "webgl2"] as const) {
  test(`${backend} draws plants, water and sky as the native renderer does, and goes on moving them`, async (t) => {
    // Nothing asks for WebGL 2: it is all that the second browser has.
    const own = backend === "webgpu" ? browser : await launch(backend);
    t.after(() => own === browser || own.close());
    const page = await (await Visit.blank(own)).show(server, 'src="valley.escarp" still no-controls');
    await page.page.evaluate((camera) => (view.camera = camera), CAMERA);
    await page.drawn();
    assert.equal(await page.page.evaluate(() => view.details?.backend), backend);
    assertLooksLike(backend, await pictureOf(page), expected);
    await page.page.evaluate((camera) => (view.camera = camera), ON_FOOT);
    assertLooksLike(`${backend}-on-foot`, await pictureOf(page), expectedOnFoot);
    assert.notEqual(await page.page.evaluate(() => view.waterAt(2300, 1200)), null);

    const before = await page.frames();
    await page.page.evaluate(() => view.removeAttribute("still"));
    await eventually("live frames come", async () => (await page.frames()) > before + 4);
    await page.drawn();
    assert.deepEqual(
      page.requests.filter((url) => !url.startsWith(server.url(""))),
      [],
    );
    await page.finish();
  });
}

test("the time of day moves the sun as it does natively", async () => {
  const pack = join(server.root, "hills.escarp");
  const page = await visit('src="hills.escarp" still');
  await page.page.evaluate((camera) => (view.camera = camera), CAMERA);
  const before = await pictureOf(await page.drawn());
  await page.page.getByLabel("Time of day").fill("8");
  await page.page.evaluate(() => view.toggleAttribute("no-controls"));
  const morning = nativePicture(pack, CAMERA, "480x270", "--shading", "plain", "--time", "8");
  assertLooksLike("morning", await pictureOf(page), morning);
  assert(flip(morning, before) > 0.1);
  await page.finish();
});

test("the first picture needs little of the pack", async () => {
  const bytes = await bytesBeforeFirstPicture(await Visit.blank(browser), server, 'src="large.escarp" shading="plain"');
  console.log(`${bytes} bytes of ${readFileSync(large).length}`);
  assert(bytes > 0 && bytes < Math.min(500e3, readFileSync(large).length / 3));
});

test("hidden ground is fetched only once the camera moves, and the picture lacks nothing", async () => {
  const fetched = server.counter(/large/);
  // It is in a hollow, whose sides hide most of the map.
  const page = await visit('src="large.escarp" view="5520,130,2760,270,5" no-controls');
  const picture = await pictureOf(page);
  const native = nativePicture(large, await page.camera(), "480x270", "--shading", "plain");
  assertLooksLike("unmoved", picture, native, SAME_TRIANGLES);
  const bytes = fetched();
  await page.page.mouse.click(200, 100);
  await page.settled();
  console.log(`${bytes} bytes at rest, and ${fetched()} once touched`);
  assert(bytes < 0.75 * fetched());
  await page.finish();
});

test("slow frames lower the resolution until the camera rests", async () => {
  const page = await (await visit('src="large.escarp" no-controls')).drawn();
  await page.page.workers()[0]?.evaluate(() => {
    const now = performance.now.bind(performance);
    performance.now = () => 20 * now();
  });
  const width = () => page.page.locator("canvas").evaluate((it: HTMLCanvasElement) => it.width);
  await eventually("it is lowered", async () => (await width()) < 200);
  await page.page.evaluate((camera) => (view.camera = camera), CAMERA);
  const native = nativePicture(large, CAMERA, "480x270", "--shading", "plain");
  assertLooksLike("sharpened", await pictureOf(page), native, SAME_TRIANGLES);
  await page.finish();
});

for (const module of ["engine", "readers"])
  test(`${module}_bg.wasm is at most 2.5 MB gzipped`, () => {
    const bytes = gzipSync(readFileSync(join(PACKAGE, `dist/${module}_bg.wasm`))).length;
    console.log(`${module}: ${bytes} bytes gzipped`);
    assert(bytes <= 2.5e6);
  });
