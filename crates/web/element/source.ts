// Opens a world in the worker.

import { Source } from "./engine.js";
import type { Opening } from "./protocol.js";

const LARGEST_DROP = 2 ** 30;

export function unloaded(cause: unknown): never {
  throw new Error(`A part of the viewer did not load; check that all its files are served together. ${String(cause)}`);
}

async function isPack(file: File): Promise<boolean> {
  const start = await file.slice(1, 8).text().catch(String);
  return file.name.toLowerCase().endsWith(".escarp") || start === "ESCARP\n";
}

async function bytesOf(file: File): Promise<Uint8Array> {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch {
    throw new Error(`${file.name} cannot be read; if it is a folder, drop the files in it, or a zip of it`);
  }
}

async function readHeightmap(files: File[], shading: string): Promise<Source> {
  if (files.some((file) => file.name.toLowerCase().endsWith(".toml"))) {
    throw new Error("A world file cannot be opened here; bake it to a pack with `escarp bake`, and drop that");
  }
  if (files.reduce((sum, file) => sum + file.size, 0) > LARGEST_DROP) {
    throw new Error("That is over the limit of 1 GiB; bake it to a pack with `escarp bake`, and drop that");
  }
  const readers = await import("./readers.js").catch(unloaded);
  await readers.default({ module_or_path: new URL("./readers_bg.wasm", import.meta.url) }).catch(unloaded);
  const names = files.map((file) => file.name);
  const map = readers.read(names, await Promise.all(files.map(bytesOf)));
  const { heights, description } = map;
  map.free();
  return Source.fromHeights(heights, description, shading);
}

export async function openSource({ source, shading }: Opening): Promise<Source> {
  if ("url" in source) {
    const { origin, pathname, protocol } = new URL(source.url);
    // A query may be secret.
    return Source.fromPack(source.url, protocol.startsWith("http") ? origin + pathname : "the pack", shading);
  }
  const [first, ...others] = source.files;
  if (first && others.length === 0 && (await isPack(first))) {
    return Source.fromPack(URL.createObjectURL(first), first.name, shading);
  }
  return readHeightmap(source.files, shading);
}
