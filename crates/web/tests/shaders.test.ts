// Every variant of every shader, through the browser's own compilers, which are stricter than naga.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { suite } from "./rig/suite.js";
import { example, scratch } from "./rig/tools.js";

/** As much of WebGPU as is used here. */
interface Gpu {
  requestAdapter(): Promise<{ requestDevice(): Promise<Device> }>;
}
interface Device {
  createShaderModule(source: { code: string }): { getCompilationInfo(): Promise<{ messages: { message: string }[] }> };
}

const { visit } = await suite();
const folder = scratch();
example("variants", folder);

/** The last is one that naga takes, and that must be refused. */
function sources(kinds: RegExp, mistake: string): { name: string; code: string }[] {
  const names = readdirSync(folder).filter((name) => kinds.test(name));
  console.log(`${names.length} shaders match ${String(kinds)}`);
  assert(names.length > 100);
  return [
    ...names.map((name) => ({ name, code: readFileSync(join(folder, name), "utf8") })),
    { name: "mistake", code: mistake },
  ];
}

test("every variant compiles as WGSL, with no warning", async () => {
  const mistake = "@fragment fn f(@location(0) x: f32) -> @location(0) f32 { if x > 0 { return dpdx(x); } return x; }";
  const failures = await (
    await visit("")
  ).page.evaluate(
    async (all) => {
      const device = await (await (navigator as Navigator & { gpu: Gpu }).gpu.requestAdapter()).requestDevice();
      const compile = async ({ name, code }: { name: string; code: string }) => {
        const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
        return messages.slice(0, 1).map(({ message }) => `${name}: ${message}`);
      };
      return (await Promise.all(all.map(compile))).flat();
    },
    sources(/\.wgsl$/, mistake),
  );
  assert.match(failures.pop() ?? "", /^mistake/);
  assert.deepEqual(failures, []);
});

test("every variant compiles as WebGL 2's GLSL", async () => {
  const failures = await (
    await visit("")
  ).page.evaluate(
    (all) => {
      const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
      return all.flatMap(({ name, code }) => {
        const shader = gl?.createShader(name.endsWith(".vert") ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
        if (!gl || !shader) throw new Error("there is no WebGL 2");
        gl.shaderSource(shader, code);
        gl.compileShader(shader);
        const failure = gl.getShaderParameter(shader, gl.COMPILE_STATUS)
          ? []
          : [`${name}: ${gl.getShaderInfoLog(shader) ?? ""}`];
        gl.deleteShader(shader);
        return failure;
      });
    },
    sources(/\.(vert|frag)$/, "#version 300 es\nvoid main() { int whole = 0.5; }"),
  );
  assert.match(failures.pop() ?? "", /^mistake/);
  assert.deepEqual(failures, []);
});
