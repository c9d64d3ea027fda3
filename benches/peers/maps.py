"""Makes a scene of any heightmap that Escarp opens."""

import json
import sys
from pathlib import Path

import numpy as np

from programs import output_of
from scene import Floats, Pose, Scene

# The peers need a square of 2^n + 1 samples.
SIDES = [4097, 2049, 1025, 513, 257]
# Height above the ground in metres, and pitch in degrees: two each on foot, flying low and flying high.
VIEWS = [(2, 0), (2, -4), (120, -8), (200, -12), (1200, -18), (2500, -30)]
# The camera stands on the highest sample within this many, so that its view is not a wall.
REACH = 16


def generated(escarp: Path, folder: Path, side: int) -> Path:
    path = folder / "landscape.tif"
    output_of(escarp, "generate", "--size", str(side), "--cell-size", "10", "--out", path)
    return path


def make_scene(escarp: Path, heightmap: Path, folder: Path, seed: int) -> Scene:
    """Of the largest such square in the middle of the map, with its voids filled and its cells made square."""
    info = json.loads(output_of(escarp, "info", heightmap, "--json"))
    width, height = info["width"], info["height"]
    # A map of 2^n samples gains a row and a column.
    side = next((side for side in SIDES if side - 1 <= min(width, height)), None)
    if side is None:
        sys.exit(f"{heightmap}: a map needs {SIDES[-1] - 1} samples a side, and this has {width}x{height}")
    folder.mkdir(parents=True, exist_ok=True)
    whole = folder / "whole.r32"
    output_of(escarp, "convert", heightmap, "--voids", "fill", "--out", whole)
    top, left = max(height - side, 0) // 2, max(width - side, 0) // 2
    middle = np.memmap(whole, "<f4", "r", shape=(height, width))[top : top + side, left : left + side]
    heights = np.pad(middle, [(0, side - samples) for samples in middle.shape], "reflect")
    whole.unlink()
    if np.ptp(heights) == 0:
        sys.exit(f"{heightmap}: the middle of the map is flat")

    cell = round(float(np.sqrt(np.prod(info["cell_size"]))), 6)
    rng = np.random.default_rng(seed)
    scene = Scene(folder, heights, cell, [_pose(heights, cell, *view, rng) for view in VIEWS])
    scene.save()
    return scene


def _pose(heights: Floats, cell: float, clearance: float, pitch: float, rng: np.random.Generator) -> Pose:
    """Somewhere on a ring around the middle of the map, looking inward."""
    bearing = rng.uniform(0, 2 * np.pi)
    outward = rng.uniform(0.2, 0.4) * np.array([np.cos(bearing), np.sin(bearing)])
    left, top = (len(heights) * (0.5 + outward)).astype(int) - REACH
    nearby = heights[top : top + 2 * REACH + 1, left : left + 2 * REACH + 1]
    row, column = np.array([top, left]) + np.unravel_index(nearby.argmax(), nearby.shape)
    eye = np.array([column * cell, heights[row - 1 : row + 2, column - 1 : column + 2].max() + clearance, row * cell])
    heading = bearing + np.pi + rng.uniform(-0.5, 0.5)
    target = eye + 1000 * np.array([np.cos(heading), np.tan(np.radians(pitch)), np.sin(heading)])
    return Pose(eye.round(2), target.round(2))
