"""Times the engines at equal measured accuracy."""

import importlib.util
import json
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from judge import Judge
from programs import NO_GPU, output_of
from scene import REPEAT, SIZE, SPLAT_RANGE_METRES, Floats, Scene, read_depth

TARGET_PX = 2.0
# Even at full resolution, an edge-on sliver now and then leaves one pixel with a wild depth.
STRAY_PIXELS = 2
# Each engine's own measure of detail, from fine to coarse.
SETTINGS = {
    "ogre": [1.5, 2.2, 3, 4.2, 6, 8.5],
    "panda3d": [2.5, 4, 6, 8, 12, 16],
    "escarp": [1.5, 2.2, 3, 4.2, 6, 8.5, 12],
}
HAS_OGRE = importlib.util.find_spec("Ogre") is not None


@dataclass(frozen=True)
class Race:
    title: str
    shading: str
    has_gpu: bool

    def peers(self) -> list[str]:
        """Panda3D's terrain has no layers."""
        return ["ogre"] * HAS_OGRE + ["panda3d"] * (self.shading == "plain")


RACES = {
    "plain": Race("One colour, software rasteriser", "plain", has_gpu=True),
    "splat": Race("Textured layers, software rasteriser", "splat", has_gpu=True),
    "cpu": Race("One colour, driver that draws nothing", "plain", has_gpu=False),
}


@dataclass
class Errors:
    """In pixels, indexed [setting, pose]."""

    typical: Floats
    """The 99.9th percentile."""
    worst: Floats


@dataclass
class Track:
    """One scene, and what has been found out about it."""

    scene: Scene
    escarp: Path
    errors: dict[str, Errors] = field(default_factory=dict)

    def speed_up(self, race: Race, rounds: int) -> float:
        """Prints each engine's times. Returns the geometric mean over the poses of the faster peer's over Escarp's."""
        engines = [*race.peers(), "escarp"]
        # Engines take turns and keep their best times, so that a noisy minute does not fall on one of them.
        turns = [{engine: self._draw(engine, race) for engine in engines} for _ in range(rounds)]
        times = {}
        for engine in engines:
            best = np.min([turn[engine] for turn in turns], axis=0)
            typical = self._errors(engine, race).typical
            # A peer that never gets accurate enough is credited with the time of its finest setting.
            unreached = np.full(len(self.scene.poses), np.inf) if engine == "escarp" else best[0]
            times[engine] = np.array([time_at_target(*pose) for pose in zip(best.T, typical.T, unreached, strict=True)])
            by_pose = "".join(f"{ms:8.2f}" for ms in times[engine])
            print(f"  {engine:8} ms by pose{by_pose} | mean {geometric_mean(times[engine]):.2f}", flush=True)
        faster_peer = np.min([times[peer] for peer in race.peers()], axis=0)
        return geometric_mean(faster_peer) / geometric_mean(times["escarp"])

    def excess_px(self) -> float:
        """The most by which one of Escarp's pixels was further out than its setting allows."""
        return float((self.errors["escarp"].worst.max(axis=1) - SETTINGS["escarp"]).max())

    def _out(self, engine: str, race: Race) -> Path:
        return self.scene.folder / (race.shading if race.has_gpu else "no-gpu") / engine

    def _draw(self, engine: str, race: Race) -> Floats:
        """Leaves pictures and depths in a folder for each setting, and returns frame times indexed [setting, pose]."""
        out, settings = self._out(engine, race), [f"{setting:g}" for setting in SETTINGS[engine]]
        env = {} if race.has_gpu else NO_GPU
        if engine == "escarp":
            options = [*self.scene.escarp_input(), "--camera-path", str(self.scene.camera_path), "--depth"]
            options += ["--size", f"{SIZE[0]}x{SIZE[1]}", "--repeat", str(REPEAT), "--shading", race.shading]
            options += ["--splat-range", f"{SPLAT_RANGE_METRES:g}"] if race.shading == "splat" else []
            for setting in settings:
                output_of(self.escarp, "render", *options, "--pixel-error", setting, "--out", out / setting, env=env)
        else:
            script = Path(__file__).with_name(f"peer_{engine}.py")
            options = ["--shading", race.shading, "--detail", *settings]
            output_of(sys.executable, script, self.scene.folder, out, *options, env=env)
        reports = [json.loads((out / setting / "frames.json").read_text()) for setting in settings]
        return np.array([[frame["frame_ms"] for frame in frames] for frames in reports])

    def _errors(self, engine: str, race: Race) -> Errors:
        """They depend on neither the shading nor the driver, but only a real picture shows them."""
        if engine not in self.errors:
            if not race.has_gpu:
                race = RACES["plain"]
                self._draw(engine, race)
            self.errors[engine] = self._judge(engine, self._out(engine, race))
        return self.errors[engine]

    def _judge(self, engine: str, out: Path) -> Errors:
        judge, shape = Judge(self.scene), (len(SETTINGS[engine]), len(self.scene.poses))
        found = Errors(np.zeros(shape), np.zeros(shape))
        for setting, pose in np.ndindex(shape):
            depth = read_depth(out / f"{SETTINGS[engine][setting]:g}/{pose:04}.pfm")
            if depth.shape != SIZE[::-1] or not (depth > 0).all():
                sys.exit(f"{engine}: a depth image has the wrong size, or a depth that is zero, negative or NaN")
            errors = judge.errors(self.scene.poses[pose], depth)
            # From high over a small map, a pose can miss it altogether.
            if len(errors) > STRAY_PIXELS:
                found.typical[setting, pose] = np.percentile(errors, 99.9)
                found.worst[setting, pose] = np.sort(errors)[-1 - STRAY_PIXELS]
        return found


def time_at_target(ms: Floats, error: Floats, unreached: float) -> float:
    """Interpolates, on log scales, between the coarsest setting that meets the target and the next."""
    meeting = np.flatnonzero(error <= TARGET_PX)
    if not len(meeting):
        return unreached
    pair = slice(meeting[-1], meeting[-1] + 2)
    return float(np.exp(np.interp(np.log(TARGET_PX), np.log(error[pair] + 1e-6), np.log(ms[pair]))))


def geometric_mean(values: Floats) -> float:
    return float(np.exp(np.log(values).mean()))
