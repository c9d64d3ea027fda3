// Runs the engine off the page's thread. One worker shows one world on one canvas, and is then thrown away.

import init, { Ground, Screen, Viewer } from "./engine.js";
import type { Command, Mode, Opening, Point, Question, Report } from "./protocol.js";
import { openSource, unloaded } from "./source.js";

function report(message: Report): void {
  postMessage(message);
}

function messageOf(error: unknown): string {
  if (error instanceof WebAssembly.RuntimeError) {
    return "The viewer stopped, perhaps for lack of memory; a large map should be baked to a pack, which streams";
  }
  return error instanceof Error ? error.message : String(error);
}

class Engine {
  #commands = 0;
  #isVisible = false;
  #isStopped = false;
  #frame: number | undefined;
  #isWorking = false;
  #lastStatus = "";
  /** Questions are answered in order, so that a height follows the edits before it. */
  #questions = Promise.resolve();

  constructor(
    private readonly viewer: Viewer,
    private readonly ground: Ground,
    private readonly memory: WebAssembly.Memory,
    private readonly gl: WebGL2RenderingContext | null,
  ) {}

  take(command: Command): void {
    this.#commands += 1;
    this.#guarded(() => {
      this.#obey(command);
    });
  }

  #obey(command: Command): void {
    const viewer = this.viewer;
    switch (command.type) {
      case "key":
        return viewer.key(command.code, command.isDown);
      case "release":
        return viewer.releaseAll();
      case "turn":
        return viewer.turn(command.right, command.down);
      case "steer":
        return viewer.steer(command.right, command.up, command.forward);
      case "scroll":
        return viewer.scroll(command.notches);
      case "resize":
        return viewer.resize(command.width, command.height);
      case "camera":
        return viewer.setCamera(Float64Array.of(...command.camera.eye, ...command.camera.target));
      case "mode":
        return viewer.setMode(command.mode);
      case "options": {
        const { hour, pixelError, isStill, keepsDetail } = command.options;
        return viewer.configure(hour, pixelError, isStill, keepsDetail);
      }
      case "visible":
        this.#isVisible = command.isVisible;
        viewer.pause();
        return this.#requestFrame();
      case "ask":
        this.#questions = this.#questions.then(() => this.#answer(command.id, command.question));
    }
  }

  async #answer(id: number, question: Question): Promise<void> {
    try {
      let value: number | undefined;
      if (question.kind === "raise") await this.ground.raise(...question.mound);
      else if (question.kind === "height") value = await this.ground.heightAt(question.x, question.z);
      else value = await this.ground.waterAt(question.x, question.z);
      report({ type: "answer", id, value: value ?? null });
    } catch (error) {
      report({ type: "refusal", id, message: messageOf(error) });
    }
  }

  #requestFrame(): void {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined;
      if (this.#isVisible) {
        this.#guarded(() => {
          this.#draw();
        });
      }
    });
  }

  #draw(): void {
    if (this.gl?.isContextLost() || this.viewer.isLost()) return this.#stop({ type: "lost" });
    this.viewer.frame(performance.now() / 1000);
    const problem = this.viewer.takeProblem();
    if (problem !== undefined) report({ type: "problem", message: problem });
    this.#reportStatus();
    this.#requestWork();
    this.#requestFrame();
  }

  /** Background jobs get all the time between frames. */
  #requestWork(): void {
    if (this.#isWorking) return;
    this.#isWorking = true;
    setTimeout(() => {
      this.#isWorking = false;
      this.#guarded(() => {
        if (this.#isVisible && this.viewer.work()) this.#requestWork();
      });
    });
  }

  #reportStatus(): void {
    const viewer = this.viewer;
    const numbers = [...viewer.camera()];
    const status = {
      commands: this.#commands,
      camera: { eye: numbers.slice(0, 3) as Point, target: numbers.slice(3) as Point },
      mode: viewer.mode() as Mode,
      progress: viewer.progress(),
      isSettled: viewer.isSettled(),
      frames: viewer.frames(),
      memoryBytes: this.memory.buffer.byteLength,
    };
    const text = JSON.stringify(status);
    if (text !== this.#lastStatus) report({ type: "status", status });
    this.#lastStatus = text;
  }

  #guarded(act: () => void): void {
    if (this.#isStopped) return;
    try {
      act();
    } catch (error) {
      this.#stop(this.gl?.isContextLost() ? { type: "lost" } : { type: "failed", message: messageOf(error) });
    }
  }

  #stop(why: Report): void {
    this.#isStopped = true;
    report(why);
  }
}

async function open(opening: Opening): Promise<Engine> {
  const { memory } = await init({ module_or_path: new URL("./engine_bg.wasm", import.meta.url) }).catch(unloaded);
  const screen = await Screen.open(opening.canvas, opening.backend);
  const source = await openSource(opening);
  const gl = screen.isWebGpu ? null : opening.canvas.getContext("webgl2");
  const [x = 0, z = 0] = source.extent();
  const details = { extent: [x, z] as [number, number], notes: source.notes(), hour: source.hour() };
  const ground = new Ground(source);
  const engine = new Engine(new Viewer(screen, source), ground, memory, gl);
  report({ type: "opened", details: { ...details, backend: gl ? "webgl2" : "webgpu" } });
  return engine;
}

onmessage = ({ data }: MessageEvent<Opening>) => {
  const early: Command[] = [];
  onmessage = (event: MessageEvent<Command>) => early.push(event.data);
  open(data).then(
    (engine) => {
      onmessage = (event: MessageEvent<Command>) => {
        engine.take(event.data);
      };
      for (const command of early) engine.take(command);
    },
    (error: unknown) => {
      report({ type: "failed", message: messageOf(error) });
    },
  );
};
