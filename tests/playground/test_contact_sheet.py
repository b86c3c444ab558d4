import numpy as np
import pytest

from tools.contact_sheet import CELL_HEIGHT, load_rig, render_row
from tp_controller.blender.assets import PLAYGROUND_BLEND


def test_the_rig_keeps_its_size_whatever_was_drawn_before():
    rig = load_rig(PLAYGROUND_BLEND)
    render_row(rig, "Death", "side", 2, (100, 100))
    pixels = np.array(render_row(rig, "Idle", "front", 1, (100, 100)), dtype=int)
    below_caption = pixels[14:]
    drawn = (abs(below_caption - below_caption[:, :1]).sum(axis=2) > 20).any(axis=1)
    assert drawn.sum() == pytest.approx(100 / CELL_HEIGHT, abs=3)


def test_an_unknown_clip_lists_those_there_are():
    with pytest.raises(SystemExit, match="Sprint"):
        render_row(load_rig(PLAYGROUND_BLEND), "Moonwalk", "side", 2, (100, 100))
