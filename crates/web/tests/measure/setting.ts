import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";

import type { Browser } from "playwright-core";

import type { Nginx } from "../rig/nginx.js";

/** What all measurements are made with. */
export interface Setting {
  server: Nginx;
  browser: Browser;
  viewport: { width: number; height: number };
  backends: string[];
}

/** Serves a file or a folder as `name`, without copying it. */
export function serve({ server }: Setting, name: string, path: string): void {
  rmSync(join(server.root, name), { force: true });
  symlinkSync(path, join(server.root, name));
}
