// Keys, the mouse, touch, links and script.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Camera } from "../dist/escarp-view.js";
import { Visit } from "./rig/browser.js";
import { suite } from "./rig/suite.js";
import { eventually } from "./rig/tools.js";
import { CELL, hillsAt } from "./rig/worlds.js";

/** High up, and looking north. */
const ALOFT = 'src="hills.escarp" view="2000,900,2000,0,0"';

const { server, browser, visit } = await suite();

/** Degrees clockwise from north. */
function headingOf({ eye, target }: Camera): number {
  return (Math.atan2(target[0] - eye[0], eye[2] - target[2]) * 180) / Math.PI;
}

/** Waits until the camera has moved 5 m, and then until `stop` has brought it to rest. Gives the sign along each axis. */
async function direction(page: Visit, start: () => Promise<unknown>, stop: () => Promise<unknown>): Promise<number[]> {
  const from = (await page.camera()).eye;
  const moved = async () => (await page.camera()).eye.map((value, axis) => value - (from[axis] ?? 0));
  await start();
  await eventually("it moves", async () => Math.hypot(...(await moved())) > 5);
  await stop();
  await page.settled();
  return (await moved()).map((metres) => (Math.abs(metres) < 2 ? 0 : Math.sign(metres)));
}

test("it tours until it is touched", async () => {
  const page = await (await visit('src="hills.escarp"')).drawn();
  await direction(
    page,
    () => Promise.resolve(),
    () => page.page.mouse.click(200, 100),
  );
  assert.equal(await page.page.getByLabel("Camera").inputValue(), "fly");
  await page.finish();
});

test("it does not tour for someone who asks for less motion", async () => {
  const page = await (await visit('src="hills.escarp"', { reducedMotion: "reduce" })).drawn();
  assert.equal(await (await page.settled()).page.evaluate(() => view.mode), "fly");
  await page.finish();
});

test("keys fly and walk, and the mouse looks", async () => {
  const page = await (await visit(ALOFT)).drawn();
  const { keyboard, mouse } = page.page;
  await mouse.click(200, 100);
  const held = (key: string) =>
    direction(
      page,
      () => keyboard.down(key),
      () => keyboard.up(key),
    );
  assert.deepEqual(await held("KeyW"), [0, 0, -1]);
  assert.deepEqual(await held("ArrowRight"), [1, 0, 0]);
  assert.deepEqual(await held("KeyQ"), [0, -1, 0]);
  // A key that is let go elsewhere is not held for ever.
  await direction(
    page,
    () => keyboard.down("KeyE"),
    () => page.page.getByLabel("Time of day").focus(),
  );

  await mouse.down();
  await mouse.move(300, 100, { steps: 3 });
  await mouse.up();
  assert(Math.abs(headingOf(await (await page.settled()).camera()) - 17.19) < 0.01);

  await keyboard.press("KeyF");
  const [x, y, z] = (await (await page.settled()).camera()).eye;
  const ground = await page.page.evaluate(({ x, z }) => view.heightAt(x, z), { x, z });
  assert(ground !== null && Math.abs(y - ground - 1.7) < 0.01, `${y} m over ground at ${String(ground)}`);
  await page.finish();
});

test("fingers look, fly by spreading, and move by the stick", async () => {
  const page = await (
    await visit(ALOFT, { hasTouch: true, isMobile: true, viewport: { width: 640, height: 360 } })
  ).drawn();
  const session = await page.page.context().newCDPSession(page.page);
  const touch = (type: "touchStart" | "touchMove" | "touchEnd", ...spots: [number, number][]) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: spots.map(([x, y], id) => ({ x, y, id })) });
  const drag = (from: [number, number][], to: [number, number][]) =>
    direction(
      page,
      () => touch("touchStart", ...from).then(() => touch("touchMove", ...to)),
      () => touch("touchEnd"),
    );

  assert.deepEqual(
    await drag(
      [
        [300, 100],
        [340, 100],
      ],
      [
        [260, 100],
        [380, 100],
      ],
    ),
    [0, 0, -1],
  );
  const stick = await page.page.locator(".stick").boundingBox();
  assert(stick);
  const [x, y] = [stick.x + stick.width / 2, stick.y + stick.height / 2];
  assert.deepEqual(await drag([[x, y]], [[x + 60, y]]), [1, 0, 0]);

  await touch("touchStart", [300, 100]);
  await touch("touchMove", [200, 100]);
  await touch("touchEnd");
  assert(headingOf(await (await page.settled()).camera()) < -10);
  await page.finish();
});

test("a copied link brings back the view, the time and the mode", async () => {
  const page = await (await visit(ALOFT, { permissions: ["clipboard-read", "clipboard-write"] })).drawn();
  await page.page.evaluate(() => {
    [view.camera, view.time, view.mode] = [{ eye: [700, 0, 900], target: [600, -30, 1100] }, 7.25, "walk"];
  });
  const camera = await (await page.settled()).camera();
  await page.page.getByLabel("Copy a link").click();
  await page.message.getByText("Copied").waitFor();
  const link = await page.page.evaluate(() => navigator.clipboard.readText());
  await page.finish();

  const other = await Visit.blank(browser);
  await other.page.goto(link);
  const found = await (await (await other.drawn()).settled()).camera();
  const [expected, numbers] = [camera, found].map(({ eye, target }) => [...eye, ...target]);
  assert(
    numbers?.every((value, index) => Math.abs(value - (expected?.[index] ?? NaN)) < 0.05),
    link,
  );
  assert.deepEqual(await other.page.evaluate(() => [view.time, view.mode]), [7.25, "walk"]);

  await other.page.goto(server.url("page.html#view=100,2000,300,90,-10"));
  await eventually("it follows", async () => (await other.camera()).eye[1] === 2000);
  await other.finish();
});

test("a held key goes on moving a camera that script has placed", async () => {
  const page = await (await visit(ALOFT)).drawn();
  await page.page.mouse.click(200, 100);
  await page.page.keyboard.down("KeyW");
  await page.page.evaluate(() => (view.camera = { eye: [1000, 900, 3000], target: [1000, 900, 0] }));
  await eventually("it moves on", async () => {
    const [x, , z] = (await page.camera()).eye;
    return Math.abs(x - 1000) < 1 && z < 2995;
  });
  await page.page.keyboard.up("KeyW");
  await page.finish();
});

test("a link to a hollow is not lifted by the coarse ground that loads first", async () => {
  const eye = [201 * CELL, hillsAt(201, 34) + 1.25, 34 * CELL];
  assert((hillsAt(200, 34) + hillsAt(202, 34)) / 2 > hillsAt(201, 34) + 0.25);
  const page = await visit(`src="hills.escarp" view="${eye.join()}"`);
  assert.deepEqual((await (await page.settled()).camera()).eye, eye);
  await page.finish();
});

test("a camera that is set before the pack is kept for it", async () => {
  const page = await visit("");
  await page.page.evaluate(() => {
    view.camera = { eye: [100, 2000, 300], target: [500, 0, 500] };
    view.src = "hills.escarp";
  });
  assert.deepEqual((await (await page.settled()).camera()).eye, [100, 2000, 300]);
  await page.finish();
});

test("a link that makes no sense is ignored", async () => {
  const page = await (await visit(ALOFT)).drawn();
  const views = [
    "",
    "1,2",
    "1,,3",
    "NaN,1,1",
    "1e300,1,1",
    "1,2,3,Infinity",
    "1,2,3,4,5,6",
    "<img src=x onerror=alert(1)>",
    "%",
  ];
  for (const text of views) {
    await page.page.goto(server.url(`page.html#view=${text}&time=<b>&src=elsewhere`));
    assert.deepEqual((await (await page.settled()).camera()).eye, [2000, 900, 2000], text);
  }
  // These are odd, but are views.
  for (const text of ["1e9,1e9,-1e9,1e20,90", "-5,-1e9,0,0,-90"]) {
    await page.page.goto(server.url(`page.html#view=${text}&time=99`));
    await (await page.settled()).drawn();
  }
  await page.finish();
});

test("script gets heights that are not loaded, and edits them", async () => {
  // No picture is waited for.
  const page = await visit(ALOFT);
  const samples = [
    [3, 5],
    [500, 17],
    [256, 256],
    [77, 512],
  ] as const;
  const places = samples.map(([column, row]) => ({ x: column * CELL, z: row * CELL }));
  const heights = () => page.page.evaluate((all) => Promise.all(all.map(({ x, z }) => view.heightAt(x, z))), places);
  const expected = samples.map(([column, row]) => hillsAt(column, row));
  assert.deepEqual(await heights(), expected);
  assert.deepEqual(await page.page.evaluate(() => Promise.all([view.heightAt(-1, 0), view.heightAt(NaN, 0)])), [
    null,
    null,
  ]);

  await page.page.evaluate((at) => view.raise(at, at, 100, -20), 256 * CELL);
  assert.deepEqual(await heights(), expected.with(2, hillsAt(256, 256) - 20));
  await assert.rejects(
    page.page.evaluate(() => view.raise(0, 0, NaN, 1)),
    /a brush needs/,
  );
  await assert.rejects(
    page.page.evaluate(() => (view.camera = { eye: [NaN, 0, 0], target: [0, 0, 0] })),
    /A camera is/,
  );
  await page.finish();
});
