// What the element shows over the picture. All text goes in as text.

import type { Mode } from "./protocol.js";
import { STYLE } from "./style.js";

const ICONS = {
  open: "M3 7V5h7l2 3h9v11H3z",
  link: "M10 14a4 4 0 0 0 6 0l4-4a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-4 4a4 4 0 0 0 6 6l1-1",
  enlarge: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  close: "M6 6l12 12M18 6L6 18",
};
const MODES: Record<Mode, string> = { tour: "Tour", fly: "Fly", walk: "Walk" };
const HINT = "Drag to look · W A S D to move · Q E down and up · Shift or the wheel for speed";

export interface Actions {
  setMode(mode: Mode): void;
  setHour(hour: number): void;
  open(files: File[]): void;
  share(): void;
  toggleFullScreen(): void;
}

function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function button(label: string, icon: keyof typeof ICONS, click: () => void): HTMLButtonElement {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", ICONS[icon]);
  const element = make("button", { type: "button", title: label, "aria-label": label }, svg);
  element.addEventListener("click", click);
  return element;
}

export class Controls {
  /** Holds the canvases, and takes the keys and pointers. */
  readonly surface = make("div", {
    class: "surface",
    tabindex: "0",
    role: "application",
    "aria-label": `Terrain. ${HINT}`,
  });
  readonly stick = make("div", { class: "stick", part: "stick" });
  readonly #progress = make("progress", { part: "progress", "aria-label": "Loading", hidden: "" });
  readonly #text = make("p");
  readonly #message = make("div", { class: "message", part: "message", role: "alert", hidden: "" }, this.#text);
  readonly #hint = make("p", { class: "hint", part: "hint" }, HINT);
  readonly #invitation = make(
    "p",
    { class: "invitation" },
    "Drop a heightmap or a pack here. It stays on this machine.",
  );
  readonly #mode = make("select", { "aria-label": "Camera" });
  readonly #hour = make("input", { type: "range", min: "0", max: "24", step: "0.25", "aria-label": "Time of day" });
  readonly #clock = make("output", { "aria-live": "off" });
  readonly #frame = make("div", { class: "frame" });
  /** Those that need a world. */
  readonly #ofWorld: HTMLElement[];

  constructor(root: ShadowRoot, actions: Actions) {
    const picker = make("input", { type: "file", multiple: "", hidden: "" });
    picker.addEventListener("change", () => {
      actions.open([...(picker.files ?? [])]);
      picker.value = "";
    });
    this.#mode.append(...Object.entries(MODES).map(([value, name]) => make("option", { value }, name)));
    this.#mode.addEventListener("change", () => {
      actions.setMode(this.#mode.value as Mode);
      this.surface.focus();
    });
    this.#hour.addEventListener("input", () => actions.setHour(this.#hour.valueAsNumber));
    this.#message.append(button("Dismiss", "close", () => this.say("")));

    const share = button("Copy a link to this view", "link", () => actions.share());
    const enlarge = button("Full screen", "enlarge", () => actions.toggleFullScreen());
    enlarge.hidden = !document.fullscreenEnabled;
    const open = button("Open a heightmap", "open", () => picker.click());
    const bar = make(
      "div",
      { class: "bar", part: "controls" },
      this.#mode,
      this.#hour,
      this.#clock,
      open,
      share,
      enlarge,
    );
    this.#ofWorld = [this.#mode, this.#hour, this.#clock, share, this.stick];
    this.#frame.append(
      this.surface,
      this.#invitation,
      this.#progress,
      this.#hint,
      this.stick,
      bar,
      this.#message,
      picker,
    );

    // Unlike a style element, this needs no exception in a page's content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    root.append(this.#frame);
  }

  /** `progress` is from 0 to 1, or `undefined` while that is not known. */
  show(world: { mode: Mode; hour: number } | undefined, progress: number | undefined): void {
    for (const element of this.#ofWorld) element.toggleAttribute("hidden", !world);
    this.#invitation.toggleAttribute("hidden", world !== undefined || progress !== 1);
    this.#hint.toggleAttribute("hidden", world?.mode !== "tour");
    this.#progress.toggleAttribute("hidden", progress === 1);
    if (progress === undefined) this.#progress.removeAttribute("value");
    else if (this.#progress.position !== progress) this.#progress.value = progress;
    if (!world) return;

    if (this.#mode.value !== world.mode) this.#mode.value = world.mode;
    const minutes = Math.round(world.hour * 60);
    const time = `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
    if (this.#clock.value !== time) [this.#clock.value, this.#hour.valueAsNumber] = [time, world.hour];
  }

  /** Replaces the message. An empty one is hidden. */
  say(text: string, kind: "note" | "error" = "note"): void {
    this.#text.textContent = text;
    this.#message.hidden = text === "";
    this.#message.classList.toggle("error", kind === "error");
  }

  /** Hides the message after a few seconds. */
  mention(text: string): void {
    this.say(text);
    setTimeout(() => {
      if (this.#text.textContent === text) this.say("");
    }, 3000);
  }

  showDropTarget(isOver: boolean): void {
    this.#frame.classList.toggle("dropping", isOver);
  }
}
