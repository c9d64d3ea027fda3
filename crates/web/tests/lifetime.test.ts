// The element's box, and its coming and going.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Visit } from "./rig/browser.js";
import { suite } from "./rig/suite.js";
import { eventually, sleep } from "./rig/tools.js";
import { assertLooksLike, hillsAt, pictureOf } from "./rig/worlds.js";

const AT_REST = 'src="hills.escarp" view="2000,900,3000,0,-20" still no-controls';

const { browser, visit } = await suite();

async function hasCanvas(page: Visit, width: number, height: number): Promise<void> {
  const size = () => page.page.locator("canvas").evaluate((it: HTMLCanvasElement) => `${it.width}x${it.height}`);
  await eventually(`the canvas is ${width}x${height}`, async () => (await size()) === `${width}x${height}`);
}

async function rests(page: Visit): Promise<void> {
  await eventually("it rests", async () => {
    const before = await page.frames();
    await sleep(700);
    return (await page.frames()) === before;
  });
}

test("it follows its box, the pixel ratio and full screen", async () => {
  const page = await (await visit('src="hills.escarp" still', { deviceScaleFactor: 2 })).drawn();
  await hasCanvas(page, 960, 540);
  await page.page.evaluate(() => (view.style.cssText = "width: 400px; height: 100px"));
  await hasCanvas(page, 800, 200);
  await page.page.getByLabel("Full screen").click();
  await hasCanvas(page, 960, 540);
  const session = await page.page.context().newCDPSession(page.page);
  await session.send("Emulation.setDeviceMetricsOverride", {
    width: 400,
    height: 200,
    deviceScaleFactor: 1.5,
    mobile: false,
  });
  await hasCanvas(page, 600, 300);
  await page.finish();
});

test("it rests while it is hidden or scrolled away, and when nothing moves", async () => {
  const page = await (await visit('src="hills.escarp"')).drawn();
  for (const style of ["display: none", "margin-top: 300vh"]) {
    await page.page.evaluate((style) => (view.style.cssText = style), style);
    await rests(page);
    const before = await page.frames();
    await page.page.evaluate(() => (view.style.cssText = ""));
    await eventually("it goes on", async () => (await page.frames()) > before + 3);
  }
  await page.page.evaluate(() => (view.mode = "fly"));
  await rests(page);
  await page.finish();
});

test("removing it ends its worker and lets it be collected, and putting it back resumes", async () => {
  const page = await (await visit(AT_REST)).drawn();
  const before = await pictureOf(page);
  const element = await page.page.evaluateHandle(() => document.body.removeChild(view));
  await eventually("its worker has ended", () => page.page.workers().length === 0);
  await element.evaluate((it) => document.body.append(it));
  assertLooksLike("put-back", await pictureOf(await page.drawn()), before, 0.001);
  await element.dispose();

  const reference = await page.page.evaluateHandle(async () => {
    const other = Object.assign(document.createElement("escarp-view"), { src: "hills.escarp" });
    other.setAttribute("shading", "plain");
    view.replaceWith(other);
    await new Promise((resolve) => other.addEventListener("load", resolve));
    other.remove();
    return new WeakRef(other);
  });
  await eventually("it is collected", async () => {
    await page.page.requestGC();
    return reference.evaluate((it) => it.deref() === undefined);
  });
  await page.finish();
});

for (const backend of ["webgpu", "webgl2"]) {
  test(`it comes back as it was after ${backend} loses its context`, async () => {
    const page = await (await visit(`${AT_REST} backend="${backend}"`)).drawn();
    await page.page.evaluate(() => view.raise(2000, 2000, 400, 300));
    const before = await pictureOf(page);
    const reloaded = page.page.evaluate(
      () => new Promise<void>((resolve) => view.addEventListener("load", () => resolve())),
    );
    await (await browser.newBrowserCDPSession()).send("Browser.crashGpuProcess");
    assert.equal(await Promise.race([reloaded, page.error().catch(() => undefined)]), undefined);
    assertLooksLike(`lost-${backend}`, await pictureOf(page), before, 0.001);
    assert.equal(await page.page.evaluate(() => view.heightAt(2000, 2000)), hillsAt(250, 250) + 300);
  });
}
