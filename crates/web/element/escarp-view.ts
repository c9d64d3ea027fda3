// The `<escarp-view>` element. `docs/web.md` is its manual.

import { Box } from "./box.js";
import { Controls } from "./controls.js";
import { listenToDrops, listenToKeys, listenToPointers, listenToStick } from "./input.js";
import { isPoint, linkTo, parseCamera, parseHour, placeIn } from "./link.js";
import type { Camera, Command, Details, Mode, Question, Source } from "./protocol.js";
import { type Listener, Session } from "./session.js";

export type { Backend, Camera, Details, Mode, Point } from "./protocol.js";

/** It gives up on a context that is lost this often within a minute. */
const MOST_LOSSES = 3;
/** A browser takes a moment to start its graphics again. */
const RECOVERY_MS = 1000;

export interface Statistics {
  /** How many have been drawn. */
  frames: number;
  /** The engine's own memory, without the GPU's. */
  memoryBytes: number;
}

/** What a session starts from. */
interface Start {
  source: Source;
  camera?: Camera | undefined;
  mode?: Mode | undefined;
  mounds?: Session["mounds"];
}

/** Shows a world. It fires `load` at a world's first picture, and an `ErrorEvent` for each failure that it shows. */
export class EscarpView extends HTMLElement {
  static readonly observedAttributes = [
    "src",
    "backend",
    "shading",
    "view",
    "time",
    "pixel-error",
    "still",
    "keep-detail",
  ];

  readonly #controls: Controls;
  readonly #box = new Box(this, () => this.#send(...this.#box.commands()));
  readonly #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  #shown: Session | undefined;
  /** It takes the other's place at its first picture, so a file that will not open loses nothing. */
  #loading: Session | undefined;
  /** What to start once it is connected, or its context can be had again. */
  #next: Start | undefined;
  /** Where the camera was put while there was no world. */
  #early: Omit<Start, "source"> = {};
  #hasReadLink = false;
  #connection: AbortController | undefined;
  #losses: number[] = [];

  readonly #listener: Listener = {
    drew: (session) => {
      if (session === this.#loading) this.#promote(session);
      this.#refresh();
    },
    hadProblem: (message) => this.#complain(message),
    failed: (session, message) => {
      this.#end(session, message);
      this.#complain(message);
    },
    lostContext: (session) => this.#recover(session),
  };

  constructor() {
    super();
    this.#controls = new Controls(this.attachShadow({ mode: "open" }), {
      setMode: (mode) => (this.mode = mode),
      setHour: (hour) => (this.time = hour),
      open: (files) => this.open(files),
      share: () => void this.#share(),
      toggleFullScreen: () => void (this.matches(":fullscreen") ? document.exitFullscreen() : this.requestFullscreen()),
    });
    const steer = (command: Command) => this.#shown?.send(command);
    const { surface, stick } = this.#controls;
    listenToKeys(surface, steer, (code) => {
      if (code === "KeyF") this.mode = this.mode === "walk" ? "fly" : "walk";
      if (code === "KeyT") this.mode = "tour";
      return code === "KeyF" || code === "KeyT";
    });
    listenToPointers(surface, steer, () => steer({ type: "turn", right: 0, down: 0 }));
    listenToStick(stick, steer);
    listenToDrops(this, (isOver) => this.#controls.showDropTarget(isOver), this.open.bind(this));
    this.#refresh();
  }

  /** The URL of a pack. */
  get src(): string {
    return this.getAttribute("src") ?? "";
  }
  set src(url: string) {
    this.setAttribute("src", url);
  }

  /** The time of day, in hours. */
  get time(): number | undefined {
    return parseHour(this.getAttribute("time")) ?? this.#shown?.details?.hour;
  }
  set time(hour: number | undefined) {
    if (hour === undefined) this.removeAttribute("time");
    else this.setAttribute("time", hour.toFixed(3));
  }

  /** Setting it ends the tour. It is kept above the ground. */
  get camera(): Camera | undefined {
    return structuredClone(this.#latest()?.camera ?? this.#next?.camera);
  }
  set camera(camera: Camera | undefined) {
    if (!camera || !isPoint(camera.eye) || !isPoint(camera.target)) {
      throw new TypeError("A camera is { eye: [x, y, z], target: [x, y, z] }, in metres");
    }
    this.#place({ eye: [...camera.eye], target: [...camera.target] }, this.mode === "walk" ? "walk" : "fly");
  }

  get mode(): Mode {
    return this.#latest()?.mode ?? this.#next?.mode ?? "tour";
  }
  set mode(mode: Mode) {
    this.#place(undefined, mode);
  }

  /** What is known of the world on show. */
  get details(): Details | undefined {
    return this.#shown?.details;
  }

  get statistics(): Statistics {
    const { frames = 0, memoryBytes = 0 } = this.#shown?.status ?? {};
    return { frames, memoryBytes };
  }

  /** This page's address, with the view in its fragment. */
  get link(): string {
    const { camera, mode } = this;
    return camera ? linkTo({ camera, mode, hour: parseHour(this.getAttribute("time")) }) : location.href;
  }

  /** Opens a pack, or a heightmap with any files that describe it, as dropping them does. */
  open(files: Iterable<File>): void {
    const source = { files: [...files] };
    if (source.files.length > 0) this.#start({ source });
  }

  /** The height of the ground at full detail, which is loaded for it. `null` off the map and in a hole. */
  heightAt(x: number, z: number): Promise<number | null> {
    return this.#ask({ kind: "height", x, z });
  }

  /** The height of the sea, a lake or a river. `null` where there is none. */
  waterAt(x: number, z: number): Promise<number | null> {
    return this.#ask({ kind: "water", x, z });
  }

  /** Makes a mound that eases to nothing at `radius`, or with negative `metres` a hollow. */
  async raise(x: number, z: number, radius: number, metres: number): Promise<void> {
    await this.#ask({ kind: "raise", mound: [x, z, radius, metres] });
  }

  /** Resolves once the camera is at rest, and its picture has all its detail. */
  async settled(): Promise<void> {
    await this.#session().settled();
  }

  connectedCallback(): void {
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    this.#box.watch(signal);
    this.#reducedMotion.addEventListener("change", () => this.#configure(), { signal });
    addEventListener("hashchange", () => this.#followLink(), { signal });
    // A framework may have set these before the element was defined.
    for (const name of ["src", "time", "camera", "mode"]) {
      const early = Object.getOwnPropertyDescriptor(this, name);
      if (early && Reflect.deleteProperty(this, name)) Reflect.set(this, name, early.value);
    }
    if (!this.#hasReadLink) this.#followLink();
    this.#hasReadLink = true;
    if (this.#next) this.#start(this.#next);
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    this.#connection = undefined;
    this.#next = this.#resumption(this.#latest()) ?? this.#next;
    this.#endAll();
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null): void {
    if (name === "src") {
      this.#openUrl(value?.trim() ?? "");
    } else if (name === "view") {
      const camera = parseCamera(value);
      if (camera) this.#place(camera, "fly");
    } else if (name === "backend" || name === "shading") {
      const again = before === value ? undefined : this.#resumption(this.#latest());
      if (again) this.#start(again);
    } else {
      this.#configure();
    }
  }

  #latest(): Session | undefined {
    return this.#loading ?? this.#shown;
  }

  #session(): Session {
    const session = this.#latest();
    if (!session) throw new Error("No world is open");
    return session;
  }

  async #ask(question: Question): Promise<number | null> {
    return this.#session().ask(question);
  }

  #send(...commands: Command[]): void {
    for (const command of commands) for (const session of [this.#shown, this.#loading]) session?.send(command);
  }

  #place(camera: Camera | undefined, mode: Mode): void {
    this.#latest()?.place(camera, mode);
    if (this.#next) this.#next = { ...this.#next, camera: camera ?? this.#next.camera, mode };
    else if (!this.#latest()) this.#early = { camera: camera ?? this.#early.camera, mode };
    this.#refresh();
  }

  #openUrl(url: string): void {
    if (url !== "" && URL.canParse(url, document.baseURI)) {
      const start = { ...this.#early, source: { url: new URL(url, document.baseURI).href } };
      this.#early = {};
      return this.#start(start);
    }
    this.#next = undefined;
    this.#endAll();
    if (url !== "") this.#complain("`src` is not a valid address; give the URL of a pack");
  }

  #start(start: Start): void {
    this.#next = this.#connection ? undefined : start;
    if (!this.#connection) return;
    if (!("transferControlToOffscreen" in HTMLCanvasElement.prototype)) {
      return this.#complain("This browser is too old to draw from a worker; update it");
    }
    this.#loading?.end();
    const drawing = { backend: this.getAttribute("backend") ?? undefined, shading: this.getAttribute("shading") ?? "" };
    const session = (this.#loading = new Session(start.source, drawing, this.#listener));
    this.#controls.surface.prepend(session.canvas);
    this.#controls.say("");
    this.#configure();
    const camera = start.camera ?? ("url" in start.source ? parseCamera(this.getAttribute("view")) : undefined);
    session.place(camera, start.mode ?? (camera || this.#isStill() ? "fly" : "tour"));
    // One that fails now has been refused by a server, which is shown anyway.
    for (const mound of start.mounds ?? []) session.ask({ kind: "raise", mound }).catch(() => undefined);
    this.#send(...this.#box.commands());
  }

  #resumption(session: Session | undefined): Start | undefined {
    return session && { source: session.source, camera: session.camera, mode: session.mode, mounds: session.mounds };
  }

  #promote(session: Session): void {
    this.#shown?.end();
    [this.#shown, this.#loading] = [session, undefined];
    // A pack's notes were for whoever baked it.
    if ("files" in session.source && session.details?.notes.length)
      this.#controls.say(session.details.notes.join("\n"));
    this.dispatchEvent(new Event("load"));
  }

  #end(session: Session | undefined, why?: string): void {
    session?.end(why);
    if (session === this.#shown) this.#shown = undefined;
    if (session === this.#loading) this.#loading = undefined;
    this.#refresh();
  }

  #endAll(): void {
    this.#end(this.#loading);
    this.#end(this.#shown);
  }

  #recover(session: Session): void {
    const again = session === this.#latest() ? this.#resumption(session) : undefined;
    this.#end(session, "The graphics context was lost");
    if (!again) return;
    this.#losses = [...this.#losses.filter((at) => performance.now() - at < 60_000), performance.now()];
    if (this.#losses.length > MOST_LOSSES) {
      return this.#complain("The graphics context keeps being lost; close other tabs, and load the page again");
    }
    this.#next = again;
    this.#refresh();
    setTimeout(() => this.#next && this.#start(this.#next), RECOVERY_MS);
  }

  #isStill(): boolean {
    return this.hasAttribute("still") || this.#reducedMotion.matches;
  }

  #configure(): void {
    const pixelError = parseFloat(this.getAttribute("pixel-error") ?? "");
    const options = {
      hour: parseHour(this.getAttribute("time")),
      pixelError: pixelError >= 0.5 && pixelError <= 100 ? pixelError : undefined,
      isStill: this.#isStill(),
      keepsDetail: this.hasAttribute("keep-detail"),
    };
    this.#send({ type: "options", options });
    this.#refresh();
  }

  #followLink(): void {
    const place = placeIn(location.hash);
    if (!place || document.querySelector("escarp-view") !== this) return;
    this.#place(place.camera, place.mode);
    if (place.hour !== undefined) this.time = place.hour;
  }

  async #share(): Promise<void> {
    const link = this.link;
    try {
      await navigator.clipboard.writeText(link);
      this.#controls.mention("Copied a link to this view");
    } catch {
      // Plain HTTP has no clipboard.
      this.#controls.say(link);
    }
  }

  #complain(message: string): void {
    this.#controls.say(message, "error");
    this.dispatchEvent(new ErrorEvent("error", { message }));
  }

  #refresh(): void {
    const shown = this.#shown;
    const progress = (this.#loading ?? this.#next) ? undefined : (shown?.status?.progress ?? 1);
    this.#controls.show(shown && { mode: shown.mode, hour: this.time ?? 12 }, progress);
  }
}

if (!customElements.get("escarp-view")) customElements.define("escarp-view", EscarpView);

declare global {
  interface HTMLElementTagNameMap {
    "escarp-view": EscarpView;
  }
}
