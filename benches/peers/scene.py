"""A scene: one heightmap, and the camera poses at which every engine draws it.

World space is right-handed with Y up, in metres. The sample in column c and row r stands at x = c * cell,
z = r * cell, so north is -Z.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

SIZE = (1280, 720)
FOV_Y_DEG = 60.0
REPEAT = 5
SPLAT_RANGE_METRES = 1500.0


@dataclass
class Pose:
    eye: Floats
    target: Floats

    def basis(self) -> Floats:
        """Unit vectors to the right, up and forward, as rows."""
        forward = (self.target - self.eye) / np.linalg.norm(self.target - self.eye)
        right = np.cross(forward, [0.0, 1.0, 0.0])
        right /= np.linalg.norm(right)
        return np.array([right, np.cross(right, forward), forward])


@dataclass
class Scene:
    """Its folder holds the heights as R32, their cell size, and the poses as one of Escarp's camera paths."""

    folder: Path
    heights: Floats
    cell: float
    poses: list[Pose]

    @property
    def camera_path(self) -> Path:
        return self.folder / "path.json"

    def escarp_input(self) -> list[str]:
        return [str(self.folder / "heights.r32"), "--cell-size", str(self.cell), "--height-scale", "1"]

    def save(self) -> None:
        self.heights.astype("<f4").tofile(self.folder / "heights.r32")
        (self.folder / "cell.txt").write_text(str(self.cell))
        poses = [{"eye": pose.eye.tolist(), "target": pose.target.tolist()} for pose in self.poses]
        self.camera_path.write_text(json.dumps({"fov_y_deg": FOV_Y_DEG, "poses": poses}, indent=1))

    @staticmethod
    def load(folder: Path) -> "Scene":
        heights = np.fromfile(folder / "heights.r32", "<f4")
        side = round(len(heights) ** 0.5)
        poses = json.loads((folder / "path.json").read_text())["poses"]
        poses = [Pose(np.array(pose["eye"], float), np.array(pose["target"], float)) for pose in poses]
        return Scene(folder, heights.reshape(side, side), float((folder / "cell.txt").read_text()), poses)

    def clip_planes(self, pose: Pose) -> tuple[float, float]:
        """The tightest safe near and far planes, which a 24-bit depth buffer needs."""
        along = np.arange(len(self.heights), dtype=np.float32) * self.cell
        x, z = along - pose.eye[0], along - pose.eye[2]
        distance = np.sqrt(x[None, :] ** 2 + z[:, None] ** 2 + (self.heights - pose.eye[1]) ** 2)
        return max(0.5, 0.4 * (float(distance.min()) - 0.7 * self.cell)), 1.1 * float(distance.max())


def write_depth(path: Path, depth: Floats) -> None:
    """Writes a greyscale PFM, whose rows run from the bottom up."""
    header = f"Pf\n{depth.shape[1]} {depth.shape[0]}\n-1.0\n".encode()
    path.write_bytes(header + depth[::-1].astype("<f4").tobytes())


def read_depth(path: Path) -> Floats:
    _, size, scale, data = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(data, "<f4" if float(scale) < 0 else ">f4").reshape(height, width)[::-1]
