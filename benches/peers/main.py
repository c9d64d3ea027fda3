"""Compares Escarp with OGRE and Panda3D, on a software rasteriser and on a driver that draws nothing."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from compare import HAS_OGRE, RACES, Track, geometric_mean
from maps import SIDES, generated, make_scene
from programs import NO_GPU, built, output_of

# What the rasteriser's rounding may add to an error.
ROUNDING_PX = 0.5
PARTS = [*RACES, "game"]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/peers/run", description=__doc__)
    add = parser.add_argument
    add("maps", nargs="*", type=Path, metavar="MAP", help="heightmaps that Escarp opens [default: a generated one]")
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run [default: all]")
    add("--size", type=int, choices=SIDES, default=2049, help="samples a side of the generated map [default: 2049]")
    add("--seed", type=int, default=1, help="another seed gives other camera poses")
    add("--rounds", type=int, default=3, help="how many times each engine takes its turn [default: 3]")
    add("--populated", action="store_true", help="the game's loop draws a world's objects, plants and lights too")
    add("--escarp", type=Path, help="the escarp to measure [default: this checkout's]")
    add("--game-loop", type=Path, help="the game-loop to measure [default: this checkout's]")
    add("--keep", type=Path, metavar="DIR", help="keep the scenes, pictures and depths in this folder")
    args = parser.parse_args()
    if args.rounds < 1 or args.seed < 0:
        parser.error("--rounds must be at least 1, and --seed at least 0")
    return args


def run_races(maps: list[Path], escarp: Path, work: Path, args: argparse.Namespace) -> bool:
    """Prints the speed-ups, and returns whether Escarp kept its error bound."""
    races = [race for name, race in RACES.items() if name in args.only and race.peers()]
    if not HAS_OGRE:
        print("OGRE needs Python 3.12 and is left out, so Panda3D is the only peer and nothing is textured.")
    if not races:
        return True
    speed_ups, excess = np.zeros((len(races), len(maps))), -np.inf
    for column, path in enumerate(maps):
        track = Track(make_scene(escarp, path, work / f"{column}-{path.stem}", args.seed), escarp)
        for row, race in enumerate(races):
            print(f"{path.name}, {len(track.scene.heights)} samples a side. {race.title}:", flush=True)
            speed_ups[row, column] = track.speed_up(race, args.rounds)
        excess = max(excess, track.excess_px())
    print("\nAt equal accuracy, Escarp is so many times as fast as the faster peer:")
    for race, by_map in zip(races, speed_ups, strict=True):
        each = f" ({', '.join(f'{speed_up:.2f}' for speed_up in by_map)})" if len(maps) > 1 else ""
        print(f"  {race.title:40}{geometric_mean(by_map):.2f}{each}")
    print(f"Its worst pixel is {excess:+.2f} px from its --pixel-error, and may be {ROUNDING_PX:+}.\n", flush=True)
    return excess <= ROUNDING_PX


def run_game(maps: list[Path], game_loop: Path, is_populated: bool) -> None:
    print("A game's loop at 1920x1080, on the driver that draws nothing:")
    print(f"  {'ms':32}{'median':>8}{'99%':>8}{'worst':>8}{'all threads':>13}{'late frames':>13}")
    for path in maps:
        for line in output_of(game_loop, path, *["--populated"] * is_populated, env=NO_GPU).splitlines():
            route, median, p99, worst, threads, late = line.split()
            print(f"  {path.name:26}{route:6}{median:>8}{p99:>8}{worst:>8}{threads:>13}{late:>12}%", flush=True)


def main() -> None:
    args = arguments()
    escarp = args.escarp.resolve() if args.escarp else built("escarp-app", "escarp")
    with tempfile.TemporaryDirectory() as scratch:
        work = args.keep or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        maps = args.maps or [generated(escarp, work, args.size)]
        is_within_bound = run_races(maps, escarp, work, args)
        if "game" in args.only:
            game_loop = args.game_loop.resolve() if args.game_loop else built("escarp-game-loop", "game-loop")
            run_game(maps, game_loop, args.populated)
    sys.exit(not is_within_bound)


if __name__ == "__main__":
    main()
