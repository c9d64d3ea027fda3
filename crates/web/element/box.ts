// Follows an element's size in the screen's own pixels, and whether it can be seen.

import type { Command } from "./protocol.js";

export class Box {
  #isOnScreen = false;

  constructor(
    private readonly element: HTMLElement,
    private readonly changed: () => void,
  ) {}

  /** Until `signal` is aborted. */
  watch(signal: AbortSignal): void {
    const sizes = new ResizeObserver(this.changed);
    const sightings = new IntersectionObserver((entries) => {
      this.#isOnScreen = entries.at(-1)?.isIntersecting ?? false;
      this.changed();
    });
    for (const observer of [sizes, sightings]) {
      observer.observe(this.element);
      signal.addEventListener("abort", () => {
        observer.disconnect();
      });
    }
    document.addEventListener("visibilitychange", this.changed, { signal });
    this.#watchRatio(signal);
  }

  /** What tells a worker how it stands. */
  commands(): Command[] {
    const width = Math.round(this.element.clientWidth * devicePixelRatio);
    const height = Math.round(this.element.clientHeight * devicePixelRatio);
    const isVisible = this.#isOnScreen && !document.hidden && width > 0 && height > 0;
    const visible: Command = { type: "visible", isVisible };
    return isVisible ? [{ type: "resize", width, height }, visible] : [visible];
  }

  #watchRatio(signal: AbortSignal): void {
    const follow = () => {
      this.changed();
      this.#watchRatio(signal);
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", follow, { once: true, signal });
  }
}
