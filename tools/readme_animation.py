"""Film the README's animation: part of the tour, played by the extension in a real window."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import ImageDraw  # type: ignore[import-not-found, unused-ignore]

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from window.harness import Window  # noqa: E402

RATE = 15
SIZE = (800, 450)
QUALITY = 75
"""Below this, the floor's tiles smear from one picture to the next."""
PLATE = (24, 24, 28)
FIRST_SECOND, SECONDS = 6.2, 10.6
"""Of the tour: from its first curve until the crowd is on the ramp."""
SCENE = """
    import itertools, runpy, types
    preferences.system.viewport_aa = "FXAA"
    # The less of the picture that moves, the smaller the file.
    preferences.system.use_region_overlap = False
    properties = next(each for each in main_window().screen.areas if each.type == "PROPERTIES")
    properties.spaces.active.context = "SCENE"
    area().spaces.active.show_region_toolbar = area().spaces.active.show_region_tool_header = False
    runpy.run_path("tools/open_playground.py")["add_playground"]()
    # The zip leaves out the command line, which has the tour.
    sys.modules[EXTENSION].__path__.append(os.path.abspath("tp_controller"))
    module("cli.staging").stage(bpy.context.object)
    area().spaces.active.shading.show_shadows = True
    bpy.context.scene.display.light_direction = module("cli.video").LIGHT_DIRECTION
    state = module("ui.state").ui_state()
    state.switches.discard("status")  # Its frame time would be software's.
    state.switches.discard("directions")  # The tour has lines of its own.
    # Software draws a few frames a second, so the game's clock waits for each picture.
    now = 0.0
    clock = types.SimpleNamespace(perf_counter=lambda: now)
    module("ui.live").time = module("ui.live_window").time = clock
"""
TOUR = """
    ticks = module("cli.tour").tour(state.live.play)
    state.live._tick = lambda *_: None  # The tour plays, and not the devices.
    def advance(seconds):
        global now
        now += seconds
        *_, (leg, _) = itertools.islice(ticks, round(seconds * module("tick").TICK_RATE))
        return leg.caption
"""


def pictures(window: Any, rate: int) -> Iterator[Any]:
    window.run(SCENE)
    window.click_button("tp_controller.play")
    window.wait_until("playing()")
    window.run(TOUR)
    window.run(f"advance({FIRST_SECOND})")
    left, top, _, _ = window.box()
    for number in range(count := round(SECONDS * rate)):
        caption = window.run(f"advance({1 / rate})")
        window.run("None")
        picture = window.screenshot()
        draw = ImageDraw.Draw(picture)
        text = {"xy": (left + 20, top + 16), "text": caption, "font_size": 26}
        draw.rectangle((left, top, draw.textbbox(**text)[2] + 20, top + 58), PLATE)
        draw.text(**text, fill="white")
        yield picture.resize(SIZE)
        print(f"{number + 1} of {count} pictures", end="\r", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, nargs="?", default=ROOT / "docs/images/play.webp")
    parser.add_argument("--rate", type=int, default=RATE, help="pictures a second; 1 for a trial")
    options = parser.parse_args()
    with Window(size=(1280, 720)) as window:
        first, *rest = pictures(window, options.rate)
    timing = {"save_all": True, "append_images": rest, "duration": round(1000 / options.rate)}
    first.save(options.out, **timing, quality=QUALITY, method=5, kmax=0)  # No key frames.


if __name__ == "__main__":
    main()
