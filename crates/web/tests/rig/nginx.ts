// A real static host on loopback, with no special headers, and the ways in which hosts go wrong.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";

import { PACKAGE, eventually, scratch } from "./tools.js";

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  server.close();
  return port;
}

/**
 * Serves `root`, which starts with the package in `escarp-view/`. The same files are under these too:
 * `/whole/` ignores ranges, `/gzip/` sends `NAME.gz` as the encoding of `NAME`, `/open/` allows other origins,
 * `/open-gzip/` does both, and `/private/` refuses.
 */
export class Nginx {
  readonly #folder = scratch();
  readonly root = join(this.#folder, "root");
  #process: ChildProcess | undefined;
  /** The second is another origin with the same files. */
  origins = ["", ""];

  async start(): Promise<void> {
    this.origins = [await freePort(), await freePort()].map((port) => `http://127.0.0.1:${port}`);
    mkdirSync(this.root, { recursive: true });
    cpSync(join(PACKAGE, "dist"), join(this.root, "escarp-view"), { recursive: true });
    const open = "add_header Access-Control-Allow-Origin *;";
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path scratch;`);
    const config = `daemon off; master_process off; pid nginx.pid; events {}
      http {
        log_format short '$uri $body_bytes_sent'; access_log access.log short; ${temporary.join(" ")}
        types { text/html html; text/javascript js mjs; application/wasm wasm; image/png png; }
        default_type application/octet-stream;
        server {
          ${this.origins.map((origin) => `listen ${new URL(origin).host};`).join(" ")} root root;
          location /whole/ { alias root/; max_ranges 0; }
          location /gzip/ { alias root/; gzip_static always; }
          location /open/ { alias root/; ${open} }
          location /open-gzip/ { alias root/; gzip_static always; ${open} }
          location /private/ { return 403; }
          location = /favicon.ico { return 204; }
        }
      }`;
    writeFileSync(join(this.#folder, "nginx.conf"), config);
    // Debian puts it outside an ordinary user's PATH.
    const program = existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";
    this.#process = spawn(program, ["-p", this.#folder, "-c", "nginx.conf", "-e", "error.log"], { stdio: "inherit" });
    process.on("exit", () => this.stop());
    await eventually("nginx listens", () => existsSync(join(this.#folder, "nginx.pid")));
  }

  stop(): void {
    this.#process?.kill();
  }

  url(path: string, origin: 0 | 1 = 0): string {
    return `${this.origins[origin] ?? ""}/${path}`;
  }

  write(path: string, contents: string | Uint8Array): void {
    mkdirSync(join(this.root, path, ".."), { recursive: true });
    writeFileSync(join(this.root, path), contents);
  }

  /** Counts the bytes that it sends from now on, of the files whose paths match. */
  counter(paths: RegExp): () => number {
    const before = this.#sent(paths);
    return () => this.#sent(paths) - before;
  }

  #sent(paths: RegExp): number {
    const lines = readFileSync(join(this.#folder, "access.log"), "utf8").split("\n");
    const fields = lines.map((line) => line.split(" ")).filter(([path = ""]) => paths.test(path));
    return fields.reduce((sum, [, bytes]) => sum + Number(bytes), 0);
  }
}
