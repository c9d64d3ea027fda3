// One world on one canvas, drawn by one worker. Ending it frees all three.

import type { Camera, Command, Details, Mode, Mound, Opening, Question, Report, Source, Status } from "./protocol.js";

export interface Listener {
  /** Called as it draws, from its first picture on. */
  drew(session: Session, status: Status): void;
  hadProblem(message: string): void;
  failed(session: Session, message: string): void;
  lostContext(session: Session): void;
}

interface Waiter<T> {
  resolve(value: T): void;
  reject(error: Error): void;
}

function startWorker(): Worker {
  if (new URL(import.meta.url).origin === location.origin) {
    // Bundlers look for exactly this form.
    return new Worker(new URL("./worker.js", import.meta.url), { type: "module", name: "escarp" });
  }
  // A worker must start from the page's own origin, though the package may be on another.
  const text = `import ${JSON.stringify(import.meta.resolve("./worker.js"))};`;
  const script = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  const worker = new Worker(script, { type: "module", name: "escarp" });
  URL.revokeObjectURL(script);
  return worker;
}

export class Session {
  readonly canvas = document.createElement("canvas");
  /** The edits so far, which the next session of the same world makes again. */
  readonly mounds: Mound[] = [];
  details: Details | undefined;
  status: Status | undefined;
  /** As last drawn, or as last set if the worker has yet to hear of that. */
  camera: Camera | undefined;
  mode: Mode = "tour";

  readonly #worker = startWorker();
  readonly #questions = new Map<number, Waiter<number | null>>();
  #settling: Waiter<void>[] = [];
  #commands = 0;
  #placedAt = 0;

  constructor(
    readonly source: Source,
    drawing: Pick<Opening, "backend" | "shading">,
    private readonly listener: Listener,
  ) {
    const canvas = this.canvas.transferControlToOffscreen();
    this.#worker.postMessage({ canvas, source, ...drawing } satisfies Opening, [canvas]);
    this.#worker.onmessage = ({ data }: MessageEvent<Report>) => {
      this.#take(data);
    };
    this.#worker.onerror = (event) => {
      const unloaded = "The viewer's worker.js did not load; check that it is served beside the other scripts";
      listener.failed(this, event instanceof ErrorEvent ? `The viewer stopped: ${event.message}` : unloaded);
    };
  }

  send(command: Command): void {
    this.#worker.postMessage(command);
    this.#commands += 1;
  }

  place(camera: Camera | undefined, mode: Mode): void {
    if (camera) this.send({ type: "camera", camera });
    this.send({ type: "mode", mode });
    [this.camera, this.mode, this.#placedAt] = [camera ?? this.camera, mode, this.#commands];
  }

  async ask(question: Question): Promise<number | null> {
    const id = this.#commands;
    this.send({ type: "ask", id, question });
    const answer = await new Promise<number | null>((resolve, reject) => this.#questions.set(id, { resolve, reject }));
    if (question.kind === "raise") this.mounds.push(question.mound);
    return answer;
  }

  settled(): Promise<void> {
    // Any command brings a new status.
    this.send({ type: "scroll", notches: 0 });
    return new Promise((resolve, reject) => this.#settling.push({ resolve, reject }));
  }

  end(why = "The world was closed"): void {
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.canvas.remove();
    for (const waiter of [...this.#questions.values(), ...this.#settling]) waiter.reject(new Error(why));
  }

  #take(report: Report): void {
    switch (report.type) {
      case "opened":
        this.details = report.details;
        return;
      case "status":
        return this.#takeStatus(report.status);
      case "answer":
        return this.#takeQuestion(report.id)?.resolve(report.value);
      case "refusal":
        return this.#takeQuestion(report.id)?.reject(new Error(report.message));
      case "problem":
        return this.listener.hadProblem(report.message);
      case "failed":
        return this.listener.failed(this, report.message);
      case "lost":
        return this.listener.lostContext(this);
    }
  }

  #takeQuestion(id: number): Waiter<number | null> | undefined {
    const waiter = this.#questions.get(id);
    this.#questions.delete(id);
    return waiter;
  }

  #takeStatus(status: Status): void {
    this.status = status;
    if (status.commands >= this.#placedAt) [this.camera, this.mode] = [status.camera, status.mode];
    if (status.frames > 0) this.listener.drew(this, status);
    if (status.isSettled && status.commands === this.#commands) {
      for (const waiter of this.#settling.splice(0)) waiter.resolve();
    }
  }
}
