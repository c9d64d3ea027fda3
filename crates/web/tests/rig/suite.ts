// What a file of tests shares: a server that has `hills.escarp`, and a browser.

import { join } from "node:path";
import { after, afterEach } from "node:test";

import type { Browser, BrowserContextOptions } from "playwright-core";

import { Visit, launch } from "./browser.js";
import { Nginx } from "./nginx.js";
import { bakeHills } from "./worlds.js";

export interface Suite {
  server: Nginx;
  browser: Browser;
  /** Opens a page whose element has these attributes, and plain shading, which is quick. */
  visit: (attributes: string, options?: BrowserContextOptions) => Promise<Visit>;
}

export async function suite(): Promise<Suite> {
  const server = new Nginx();
  await server.start();
  bakeHills(join(server.root, "hills.escarp"));
  const browser = await launch("webgpu");
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  after(async () => {
    await browser.close();
    server.stop();
  });
  const visit: Suite["visit"] = async (attributes, options) =>
    (await Visit.blank(browser, options)).show(server, `${attributes} shading="plain"`);
  return { server, browser, visit };
}
