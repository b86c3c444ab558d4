"""Seeded random walks, checked against an independent float64 distance.

python tools/fuzz.py                    a million ticks on fresh seeds
python tools/fuzz.py --seed 7 --ticks 1 one walk again
"""

from __future__ import annotations

import argparse
import importlib.util
import random
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools.environment import ROOT, ToolError, dependency_group, run_tool
from tools.headless import module_command, run_within

TIME_LIMIT = 24 * 3600


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--ticks", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, help="of the first walk; random by default")
    parser.add_argument("--level", help="a level of the test corpus, instead of generated rubble")
    options = parser.parse_args()
    if importlib.util.find_spec("bpy") is None:
        command = module_command("tools.fuzz", sys.argv[1:], packages=dependency_group("test"))
        return run_within(TIME_LIMIT, command)
    sys.path.append(str(ROOT / "tests"))
    import bpy  # noqa: F401

    from support import corpus, levels, walks

    walk_of = walks.seeded_walk
    if options.level:
        if options.level not in corpus.LEVELS or not corpus.CORPUS.is_dir():
            raise ToolError(f"--level needs {corpus.CORPUS} and one of {', '.join(corpus.LEVELS)}.")
        walk_of = walks.level_walks(*levels.corpus_level(options.level))
    first = random.randrange(10**9) if options.seed is None else options.seed
    seed, ticks, deepest = first, 0, 0.0
    faults: Counter[str] = Counter()
    while ticks < options.ticks:
        walk = walk_of(seed)
        for kind, detail in walk.faults:
            print(f"seed {seed}: {kind}: {detail}", flush=True)
            faults[kind] += 1
        seed, ticks, deepest = seed + 1, ticks + len(walk.path), max(deepest, walk.deepest)
    print(f"{ticks} ticks, seeds {first} to {seed - 1}: {dict(faults) or 'no faults'}")
    print(f"deepest penetration {deepest * 1000:.2f} mm for a 1.8 m character")
    return 1 if faults else 0


if __name__ == "__main__":
    run_tool(main)
