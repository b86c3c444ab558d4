"""Film the README's animation: the extension in a real window, played with real keys and mouse."""

import argparse
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from window.harness import Window  # noqa: E402

RATE = 20
SIZE = (960, 540)
SCENE = """
    import runpy, types
    preferences.system.viewport_aa = "FXAA"
    runpy.run_path("tools/open_playground.py")["add_playground"]()
    area().spaces.active.shading.show_shadows = True
    bpy.context.scene.display.light_direction = (0.35, 0.88, -0.3)
    state = module("ui.state").ui_state()
    state.switches.discard("status")  # Its frame time would be software's.
    # Software draws a few frames a second, so the game's clock waits for each picture.
    now = 0.0
    clock = types.SimpleNamespace(perf_counter=lambda: now)
    module("ui.live").time = module("ui.live_window").time = clock
    def place(): return state.view.play.snapshot.position
"""


class Film:
    def __init__(self, window: Any) -> None:
        self._window = window
        self.pictures: list[Any] = []

    def roll(self, seconds: float, until: str = "False", mouse: int = 0) -> None:
        """`until` may use the character's x and y. `mouse` is in pixels a picture."""
        for _ in range(round(seconds * RATE)):
            if mouse:
                self._window.move_mouse(mouse, 0)
                self._window.settle()
            self._window.run(f"now += {1 / RATE}")
            self._window.run("None")
            self.pictures.append(self._window.screenshot().resize(SIZE))
            print(f"{len(self.pictures)} pictures", end="\r", flush=True)
            if self._window.run(f"x, y, _ = place(); {until}"):
                return


def perform(window: Any, film: Film) -> None:
    """Up the stairs, over the first gap, and a combo."""
    film.roll(0.3)
    with window.holding("w"):
        with window.holding("a"):
            film.roll(3, until="x > 3.7")
        film.roll(5, until="y < -16.3")
        window.tap("space")
        film.roll(0.75)
    film.roll(0.6, mouse=40)
    for _ in range(3):
        window.xdotool("click", 1)
        film.roll(0.45, mouse=15)
    film.roll(0.9, mouse=15)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, nargs="?", default=ROOT / "docs/images/play.webp")
    options = parser.parse_args()
    with Window(size=(1280, 720)) as window:
        window.run(SCENE)
        window.click_button("tp_controller.play")
        window.wait_until("playing()")
        film = Film(window)
        perform(window, film)
    first, *rest = film.pictures
    first.save(options.out, save_all=True, append_images=rest, duration=1000 // RATE, quality=55)


if __name__ == "__main__":
    main()
