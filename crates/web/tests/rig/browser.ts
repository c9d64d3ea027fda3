// Chromium, drawing in software, and a page with one `<escarp-view>`.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { type Browser, type BrowserContextOptions, type Locator, type Page, chromium } from "playwright-core";

import type { Camera, EscarpView } from "../../dist/escarp-view.js";
import type { Nginx } from "./nginx.js";
import { eventually } from "./tools.js";

const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-domain-blocking-for-3d-apis"];
const WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];
const FLAGS = {
  webgpu: [...WEBGL, ...WEBGPU],
  webgl2: WEBGL,
  neither: ["--disable-gpu", "--disable-software-rasterizer"],
};

declare global {
  /** The element, by its id. */
  const view: EscarpView;
}

/** A browser whose best is `offers`. `CHROMIUM` names one that is not on the PATH. */
export function launch(offers: keyof typeof FLAGS, ...flags: string[]): Promise<Browser> {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  const executablePath = process.env.CHROMIUM ?? onPath;
  assert(executablePath, "install Chromium, or set CHROMIUM to it or to Chrome");
  return chromium.launch({ executablePath, args: [...QUIET, "--no-first-run", ...FLAGS[offers], ...flags] });
}

export class Visit {
  /** Errors, and the warnings by which WebGPU and WebGL tell of theirs. */
  readonly complaints: string[] = [];
  readonly requests: string[] = [];
  readonly message: Locator;

  private constructor(readonly page: Page) {
    page.setDefaultTimeout(120_000);
    this.message = page.getByRole("alert");
    page.on("pageerror", (error) => this.complaints.push(error.message));
    page.on("request", (request) => this.requests.push(request.url()));
    page.on("console", (message) => {
      const isAside = /GPU stall due to ReadPixels|No available adapters/.test(message.text());
      if (["error", "warning"].includes(message.type()) && !isAside) this.complaints.push(message.text());
    });
  }

  static async blank(browser: Browser, options: BrowserContextOptions = {}): Promise<Visit> {
    return new Visit(await browser.newPage({ viewport: { width: 480, height: 270 }, ...options }));
  }

  /** Goes to a page that is all one element, with these `attributes`. */
  async show(server: Nginx, attributes: string, script = "/escarp-view/escarp-view.js"): Promise<this> {
    const element = `<escarp-view id="view" style="height: 100vh; width: 100vw" ${attributes}></escarp-view>`;
    server.write(
      "page.html",
      `<!doctype html><script type="module" src="${script}"></script><body style="margin: 0">${element}`,
    );
    await this.page.goto(server.url("page.html"));
    return this;
  }

  /** Waits for the first picture, and fails if an error is shown instead. */
  async drawn(): Promise<this> {
    await eventually("it has drawn", async () => {
      assert.deepEqual(await this.page.locator(".message.error p").allTextContents(), [], this.complaints.join("\n"));
      return this.page.evaluate(() => Boolean(document.querySelector("escarp-view")?.details));
    });
    return this;
  }

  async settled(): Promise<this> {
    await this.page.evaluate(() => document.querySelector("escarp-view")?.settled());
    return this;
  }

  async camera(): Promise<Camera> {
    const camera = await this.page.evaluate(() => document.querySelector("escarp-view")?.camera);
    assert(camera);
    return camera;
  }

  frames(): Promise<number> {
    return this.page.evaluate(() => view.statistics.frames);
  }

  async error(): Promise<string> {
    return this.page.locator(".message.error p").innerText();
  }

  async drop(files: Record<string, Buffer>): Promise<void> {
    const encoded = Object.entries(files).map(([name, bytes]) => ({ name, text: bytes.toString("base64") }));
    await this.page.evaluate((files) => {
      const dataTransfer = new DataTransfer();
      for (const { name, text } of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], name));
      }
      view.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
    }, encoded);
  }

  async close(): Promise<void> {
    await this.page.context().close();
  }

  /** Closes it, and fails if anything went wrong in it. */
  async finish(): Promise<void> {
    await this.close();
    assert.deepEqual(this.complaints, []);
  }
}
