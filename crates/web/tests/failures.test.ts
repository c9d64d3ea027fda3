// Each failure is shown in the element, with its cause and its cure.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { Visit, launch } from "./rig/browser.js";
import { Nginx } from "./rig/nginx.js";
import { suite } from "./rig/suite.js";
import { escarp, scratch } from "./rig/tools.js";
import { hills, hillsAt } from "./rig/worlds.js";

const { server, browser, visit } = await suite();
const pack = readFileSync(join(server.root, "hills.escarp"));
const damaged = (at: number, length: number) =>
  pack.map((byte, index) => (index >= at && index < at + length ? ~byte : byte));
server.write("hills.escarp.gz", gzipSync(pack));
server.write("cut.escarp", pack.subarray(0, pack.length - 100));
server.write("header.escarp", damaged(30, 1));
server.write("tile.escarp", damaged(pack.length / 2, pack.length / 4));
server.write("empty.escarp", "");
server.write("page.escarp", "<!doctype html><h1>Not found</h1>");
const gone = new Nginx();
await gone.start();
gone.stop();

const FAILURES: Record<string, [url: string, message: RegExp]> = {
  "a missing pack": ["absent.escarp?key=secret", /absent\.escarp: .*404: there is no such file; check the address/],
  "a private pack": ["private/hills.escarp", /403: access is denied; make the pack public/],
  "a pack that is cut off": ["cut.escarp", /cut off after .* bake it again/],
  "a damaged header": ["header.escarp", /header is damaged; copy or bake it again/],
  "a damaged tile": ["tile.escarp", /is damaged; upload the pack again/],
  "an empty file": ["empty.escarp", /not an Escarp pack; check the address/],
  "a page in its place": ["page.escarp", /not an Escarp pack; check the address/],
  "a host that ignores ranges": ["whole/hills.escarp", /ignores range requests.*use another host/],
  "a host that compresses": ["gzip/hills.escarp", /compresses the pack.*turn compression off/],
  "another origin that compresses": [server.url("open-gzip/hills.escarp", 1), /compresses the pack/],
  "another origin that refuses": [server.url("hills.escarp", 1), /cross-origin.*Access-Control-Allow-Origin/],
  "a host that is down": [gone.url("hills.escarp"), /cannot be reached; check the address and the connection/],
  "an address that is none": ["http://", /not a valid address/],
};

for (const [name, [url, message]] of Object.entries(FAILURES)) {
  test(name, async () => {
    const page = await visit(`src="${url}" view="2048,1500,2048,0,-89" pixel-error="0.5" still`);
    const shown = await page.error();
    assert.match(shown, message);
    assert.doesNotMatch(shown, /secret/);
    assert.deepEqual(
      page.complaints.filter((text) => /panic/.test(text)),
      [],
    );
  });
}

test("script hears of a failure, and can then give another pack", async () => {
  const page = await visit("still");
  const heard = await page.page.evaluate(async () => {
    const failure = new Promise<ErrorEvent>((resolve) => view.addEventListener("error", resolve));
    view.src = "absent.escarp";
    const refusal = await view.heightAt(0, 0).catch(String);
    view.src = "hills.escarp";
    await new Promise((resolve) => view.addEventListener("load", resolve));
    return [(await failure).message, String(refusal)];
  });
  for (const message of heard) assert.match(message, /404/);
  assert(await page.message.isHidden());
});

test("another origin that allows it may hold the pack, and the package too", async () => {
  const page = await Visit.blank(browser);
  const attributes = `src="${server.url("open/hills.escarp", 1)}" shading="plain" still`;
  await (await page.show(server, attributes, server.url("open/escarp-view/escarp-view.js", 1))).drawn();
  assert.equal(await page.page.evaluate(() => view.heightAt(0, 0)), hillsAt(0, 0));
  await page.finish();
});

test("a pack of under 32 KiB needs no ranges", async () => {
  const map = join(scratch(), "small.asc");
  writeFileSync(map, hills(65));
  escarp("bake", map, "--out", join(server.root, "small.escarp"));
  const page = await (await visit('src="whole/small.escarp" still')).drawn();
  assert.equal(await page.page.evaluate(() => view.heightAt(8, 0)), hillsAt(1, 0));
  await page.finish();
});

test("a browser with neither WebGPU nor WebGL 2 says so", async (t) => {
  const bare = await launch("neither");
  t.after(() => bare.close());
  const page = await (await Visit.blank(bare)).show(server, 'src="hills.escarp"');
  assert.match(await page.error(), /neither WebGPU nor WebGL 2; update it/);
});
