"""A window that is used as a reader of the manual would, and its pictures for the manual."""

import os
from pathlib import Path

from PIL import Image, ImageDraw

from window.harness import Window
from window.playing import unfold

FOLDER_VARIABLE = "TP_CONTROLLER_PICTURES"
_ARROW_COLOUR = (255, 190, 40)
_NAMES = """
    import math
    from mathutils import Euler
    def state(): return module("ui.state").ui_state()
    def takes(): return bpy.context.scene.tp_controller_takes.all
    def place(): return state().view.play.snapshot.position
    def select(*names):
        for each in bpy.context.view_layer.objects:
            each.select_set(each.name in names)
        bpy.context.view_layer.objects.active = bpy.data.objects[names[-1]]
    def look(at, distance, tilt, turn):
        view().view_perspective, view().view_location, view().view_distance = "PERSP", at, distance
        view().view_rotation = Euler((math.radians(tilt), 0, math.radians(turn))).to_quaternion()
    state().switches.discard("status")  # Its frame time would be that of drawing in software.
"""


class ManualWindow(Window):
    """It keeps pictures only where tools/manual_pictures.py has named a folder for them."""

    def begin(self):
        self.new_file()
        self.run(_NAMES)
        self.run("bpy.data.objects.remove(bpy.data.objects['Cube'])")
        if FOLDER_VARIABLE in os.environ:
            self.run("preferences.system.viewport_aa = 'FXAA'")
        unfold(self, "main", "takes")

    def press(self, operator, across=None, picture=None):
        """Clicks a button of the sidebar, after a picture in which an arrow points to its row."""
        x, y = self.find_button(f"tp_controller.{operator}", across)
        if picture:
            self.picture(picture, button=(x, y))
        self.click(x, y)

    def _middle_of(self, x, y):
        def under(row):
            self.point_at(x, row)
            return self.run("under_pointer()")

        wanted = under(y)
        rows = [row for row in range(y - 30, y + 31, 3) if under(row) == wanted]
        under(middle := (rows[0] + rows[-1]) // 2)
        return middle

    def wait_for_work(self):
        self.wait_until("not main_window().modal_operators")

    def stop(self):
        self.tap("Escape")
        self.wait_for_work()

    def sidebar(self):
        self.point_at_viewport()
        return self.screenshot().crop(self.box("UI"))

    def picture(self, name, button=None):
        """Of the viewport with its sidebar."""
        arrow = self._middle_of(*button) if button and FOLDER_VARIABLE in os.environ else None
        image, tip = self.screenshot().convert("RGB"), self.box("UI")[0] + 10
        if arrow is not None:
            outline = [(0, 0), (-22, -16), (-22, -6), (-58, -6), (-58, 6), (-22, 6), (-22, 16)]
            points = [(tip + x, arrow + y) for x, y in outline]
            ImageDraw.Draw(image).polygon(points, _ARROW_COLOUR, "black")
        keep(name, image.crop(self.box()))


def side_by_side(*images):
    sheet = Image.new("RGB", (sum(each.width for each in images), images[0].height))
    for index, image in enumerate(images):
        sheet.paste(image, (sum(each.width for each in images[:index]), 0))
    return sheet


def keep(name, image):
    if folder := os.environ.get(FOLDER_VARIABLE):
        image.save(Path(folder, f"{name}.webp"), quality=82, method=6)
