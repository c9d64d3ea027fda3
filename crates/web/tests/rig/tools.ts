// The native programs and the folders that the tests use.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** This file runs from `crates/web/target/tests/rig`. */
export const PACKAGE = fileURLToPath(new URL("../../..", import.meta.url));
export const ROOT = join(PACKAGE, "../..");
/** Pictures are left here to be looked at. */
export const KEPT = join(ROOT, "target/tmp/web");
export const ESCARP = process.env.ESCARP ?? join(ROOT, "target/debug/escarp");

export function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 });
}

export function escarp(...args: string[]): string {
  return run(ESCARP, ...args);
}

export function example(name: string, ...args: string[]): string {
  return run(join(ROOT, "target/debug/examples", name), ...args);
}

const SCRATCH = mkdtempSync(join(tmpdir(), "escarp-web-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** A new folder, which is removed when the process ends. */
export function scratch(): string {
  return mkdtempSync(join(SCRATCH, "part-"));
}

export async function eventually(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  for (const end = Date.now() + 120_000; !(await holds());) {
    if (Date.now() > end) throw new Error(`gave up waiting until ${what}`);
    await sleep(25);
  }
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
