"""With the same settings and input, the capsule takes the path that it took in 0.1.0.

Release 0.1.0 wrote `path.json` with `paths()`, on Blender 4.2.
"""

import json
from pathlib import Path

import bpy
import numpy as np

from support import blockout
from support.takes import everything
from tp_controller import api


def paths():
    """The player's and a chasing opponent's, on every fifth tick, through the playground."""
    rig = api.add_playground()
    # Its brake stopped short of the clip's skid, which was a fault.
    bpy.data.actions.remove(bpy.data.actions["Brake"])
    api.configure(blockout.add("Foe", location=(2, -3, 0)), opponent="chase")
    with api.Play(rig, seed=1) as play:
        seen = [play.step(each) for each in [api.Command(move=(0, 1))] * 200 + everything(400)]
    return [[*e.position, e.heading, *e.opponents["Foe"].position] for e in seen[::5]]


def test_through_the_playground_with_an_opponent(scene):
    kept = json.loads((Path(__file__).with_name("fixtures") / "0.1.0/path.json").read_text("utf-8"))
    assert np.ptp(kept, axis=0).min() > 0.1
    assert np.abs(np.array(paths()) - kept).max() < 1e-3
