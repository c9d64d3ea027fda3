"""Runs other programs."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

# Mesa's driver that does nothing stands for an infinitely fast GPU. It works under OpenGL only.
NO_GPU = {"GALLIUM_NOOP": "1", "WGPU_BACKEND": "gl"}


def output_of(*command: str | Path, env: Mapping[str, str] | None = None) -> str:
    """What the command prints. If it fails, so does this program."""
    line = " ".join(map(str, command))
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False, env={**os.environ, **(env or {})})
    except OSError as error:
        sys.exit(f"cannot run {line}: {error}")
    if done.returncode:
        sys.exit(f"{done.stderr[-2000:]}\nfailed: {line}")
    return done.stdout


def built(package: str, binary: str) -> Path:
    """A release build of one of this checkout's programs."""
    root = Path(__file__).resolve().parents[2]
    print(f"Building {binary}", file=sys.stderr)
    where = ["--manifest-path", str(root / "Cargo.toml"), "--target-dir", str(root / "target")]
    output_of("cargo", "build", "--release", "--package", package, *where)
    return root / "target/release" / binary
