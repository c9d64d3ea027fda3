// The messages between the element, on the page's thread, and its worker.

/** East, up and south, in metres from the map's north-west corner. */
export type Point = [x: number, y: number, z: number];

export interface Camera {
  eye: Point;
  /** A point straight ahead. */
  target: Point;
}

export type Mode = "tour" | "fly" | "walk";
export type Backend = "webgpu" | "webgl2";

export type Source = { url: string } | { files: File[] };

/** The attributes that can change without loading anything again. */
export interface Options {
  hour: number | undefined;
  pixelError: number | undefined;
  isStill: boolean;
  keepsDetail: boolean;
}

export type Mound = [x: number, z: number, radius: number, metres: number];

export type Question = { kind: "height" | "water"; x: number; z: number } | { kind: "raise"; mound: Mound };

export type Steering =
  | { type: "key"; code: string; isDown: boolean }
  | { type: "release" }
  | { type: "turn"; right: number; down: number }
  | { type: "steer"; right: number; up: number; forward: number }
  | { type: "scroll"; notches: number };

export type Command =
  | Steering
  | { type: "resize"; width: number; height: number }
  | { type: "visible"; isVisible: boolean }
  | { type: "options"; options: Options }
  | { type: "camera"; camera: Camera }
  | { type: "mode"; mode: Mode }
  | { type: "ask"; id: number; question: Question };

/** The first message to a worker. All later ones are commands. */
export interface Opening {
  canvas: OffscreenCanvas;
  source: Source;
  backend: string | undefined;
  shading: string;
}

/** What is known of a world once it is open. */
export interface Details {
  backend: Backend;
  /** The map's width and depth, in metres. */
  extent: [x: number, z: number];
  /** What its files left unsaid. */
  notes: string[];
  /** The time of day that it was saved with. */
  hour: number;
}

export interface Status {
  /** How many commands the worker had taken. */
  commands: number;
  camera: Camera;
  mode: Mode;
  /** The share of the view's tiles that have come. */
  progress: number;
  isSettled: boolean;
  frames: number;
  memoryBytes: number;
}

export type Report =
  | { type: "opened"; details: Details }
  | { type: "status"; status: Status }
  | { type: "answer"; id: number; value: number | null }
  | { type: "refusal"; id: number; message: string }
  /** The picture goes on, with something missing. */
  | { type: "problem"; message: string }
  | { type: "failed"; message: string }
  | { type: "lost" };
