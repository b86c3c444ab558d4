"""A real Blender window on a private X server, with the built extension in a clean profile.

    with Window() as window:
        window.run("bpy.ops.tp_controller.add_playground()")
        window.click_button("tp_controller.play")
        with window.holding("w"):
            window.wait_until("bpy.context.object.location.y < -1")
        window.screenshot("play.png")

Code given to `run` sees the names in inside_blender.py, and keeps its own between calls.
Screen positions are pixels from the top left. Key names are xdotool's.
"""

import contextlib
import itertools
import json
import os
import subprocess
import tempfile
import textwrap
import time
from pathlib import Path

from PIL import ImageGrab

from tools import blender_app, build
from tools.environment import ROOT, ToolError

PATIENCE = 120  # Seconds. Only a failing test waits this long.
DEBIAN_BLENDER = (
    Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    / "tp_controller/debian-blender/blender"
)
# No frames around windows, and no shortcuts that would take keys from Blender.
OPENBOX_SETTINGS = """<openbox_config xmlns="http://openbox.org/3.4/rc">
<applications><application class="*"><decor>no</decor></application></applications>
<keyboard/><mouse/></openbox_config>"""


def windowed_blender():
    """The chosen Blender, the one that .ci/debian-blender made, or any that is installed."""
    if blender_app.SETTING not in os.environ and DEBIAN_BLENDER.exists():
        return str(DEBIAN_BLENDER)
    try:
        return blender_app.find_blender()
    except ToolError as error:
        raise ToolError(f"{error} On Debian 12, run .ci/debian-blender as root.") from None


class Desktop:
    """Xvfb with a window manager, a keyboard and a mouse."""

    def __init__(self, size=(1280, 720)):
        self.size = size
        self._cleanup = contextlib.ExitStack()
        self._processes = []

    def __enter__(self):
        try:
            self._open()
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def _open(self):
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.display = ""
        reader, writer = os.pipe()
        screen = "{}x{}x24".format(*self.size)
        command = ["Xvfb", "-displayfd", str(writer), "-nolisten", "tcp", "-noreset"]
        with open(reader) as announcement:
            with open(writer, "w"):
                self.start([*command, "-screen", "0", screen], pass_fds=[writer])
            number = announcement.readline().strip()
        assert number, f"Xvfb did not start:\n{self.log()}"
        self.display = f":{number}"

        settings, ready = self.folder / "openbox.xml", self.folder / "openbox-ready"
        settings.write_text(OPENBOX_SETTINGS)
        self.start(["openbox", "--config-file", str(settings), "--startup", f"touch {ready}"])
        self.wait_for(ready.exists, "openbox to start")

    def start(self, command, env=os.environ, **options):
        """Start a program on this desktop. It is ended with the desktop, children included."""
        env = {key: value for key, value in env.items() if key != "WAYLAND_DISPLAY"}
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                command,
                env={**env, "DISPLAY": self.display},
                cwd=ROOT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **options,
            )
        self._cleanup.callback(_end, process)
        self._processes.append(process)
        return process

    def log(self):
        """All that the desktop's programs have printed."""
        return (self.folder / "log").read_text(errors="replace")

    @contextlib.contextmanager
    def without_tracebacks(self):
        already_printed = len(self.log())
        yield
        printed = self.log()[already_printed:]
        assert "Traceback" not in printed, printed

    def wait_for(self, condition, what, timeout=PATIENCE):
        """Poll a function until it gives a true value, and return that."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            for process in self._processes:
                assert not process.poll(), f"{process.args[0]} died:\n{self.log()[-4000:]}"
            assert time.monotonic() < deadline, f"Gave up waiting for {what}\n{self.log()[-4000:]}"
            time.sleep(0.01)
        return value

    def xdotool(self, *arguments):
        return subprocess.check_output(
            ["xdotool", *map(str, arguments)],
            env={**os.environ, "DISPLAY": self.display},
            text=True,
            timeout=PATIENCE,
        ).strip()

    def tap(self, *keys):
        self.xdotool("key", *keys)

    @contextlib.contextmanager
    def holding(self, *keys):
        self.xdotool("keydown", *keys)
        try:
            yield
        finally:
            self.xdotool("keyup", *keys)

    def move_mouse(self, right, down):
        self.xdotool("mousemove_relative", "--", right, down)

    def grab(self):
        """The screen as it is now, as a Pillow image."""
        return ImageGrab.grab(xdisplay=self.display)


def _end(process):
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Window(Desktop):
    """Blender, filling a desktop of its own, with the extension built from the working tree."""

    def _open(self):
        super()._open()
        script = Path(__file__).with_name("inside_blender.py")
        self.process = self._start_blender(
            ["--window-geometry", "0", "0", *map(str, self.size), "--python", str(script)],
            {"TP_CONTROLLER_MAILBOX": str(self.folder), "TMPDIR": str(self.folder)},
        )
        self.wait_until("redraws > 0")
        assert self.run("EXTENSION in preferences.addons"), f"Not enabled:\n{self.log()}"
        self.window_id = self.xdotool("getactivewindow")
        self.point_at_viewport()

    def _start_blender(self, arguments, variables):
        blender, profile = windowed_blender(), self.folder / "profile"
        tag = build.this_platform()
        if tag in build.WHEELS:
            archive = build.build(tag, self.folder)
        else:
            archive = build.build_for_this_machine(self.folder)
        blender_app.install_extension(blender, archive, profile)
        environment = {**blender_app.profile_environment(profile), **variables}
        return self.start([blender, *arguments], environment)

    def run(self, source, in_viewport=True):
        """Run Python in Blender; return the last expression's value, as JSON carries it.

        Code that replaces the screen, such as loading a file, needs `in_viewport=False`.
        """
        request, answer = self.folder / "request.part", self.folder / "answer.json"
        request.write_text(json.dumps([textwrap.dedent(source), in_viewport]), "utf-8")
        request.replace(self.folder / "request.json")
        self.wait_for(answer.exists, f"Blender to answer {source!r}")
        reply = json.loads(answer.read_text("utf-8"))
        answer.unlink()
        assert "error" not in reply, f"In Blender:\n{reply['error']}"
        return reply["value"]

    def wait_until(self, expression, timeout=PATIENCE):
        return self.wait_for(lambda: self.run(expression), expression, timeout)

    def wait_for_redraw(self):
        self.wait_until(f"redraws > {self.run('redraw_all()')}")

    def settle(self):
        """Return once Blender has handled the input sent so far."""
        # Its main loop reads input, runs timers and then handles the input, so this takes turns.
        for _ in range(3):
            self.run("None")

    def new_file(self):
        """Stop playing and go back to the default scene and screen."""
        if self.run("playing()"):
            self.tap("Escape")
            self.wait_until("not playing()")
        self.run("bpy.ops.wm.read_homefile()", in_viewport=False)
        self.wait_for_redraw()
        self.point_at_viewport()

    @contextlib.contextmanager
    def focus_elsewhere(self):
        """Blender is minimised for a while, and so hears nothing of the keyboard."""
        self.xdotool("windowminimize", self.window_id)
        self.wait_for(lambda: self.xdotool("getwindowfocus", "-f") != self.window_id, "the focus")
        self.settle()
        try:
            yield
        finally:
            self.xdotool("windowactivate", "--sync", self.window_id)
            self.settle()

    def screenshot(self, path=None):
        """A freshly drawn screen, as a Pillow image, saved too if a path is given."""
        self.wait_for_redraw()
        image = self.grab()
        if path:
            image.save(path)
        return image

    def box(self, kind="WINDOW"):
        """(left, top, right, bottom) of one of the viewport's regions; "UI" is the sidebar."""
        x, y, width, height = self.run(f"r = region({kind!r}); r.x, r.y, r.width, r.height")
        return x, self.size[1] - y - height, x + width, self.size[1] - y

    def point_at(self, x, y):
        self.xdotool("mousemove", x, y)
        self.settle()

    def point_at_viewport(self):
        left, top, right, bottom = self.box()
        self.point_at((left + right) // 2, (top + bottom) // 2)

    def click(self, x, y, button=1):
        self.point_at(x, y)
        self.xdotool("click", button)
        self.settle()

    def show_sidebar(self, tab="Controller"):
        self.run("area().spaces.active.show_region_ui = True")
        self.wait_for_redraw()  # A sidebar learns its tabs by being drawn.
        self.run(f"region('UI').active_panel_category = {tab!r}")
        self.wait_for_redraw()

    def find_button(self, name, across=None):
        """Run the pointer down the open sidebar to the button of an operator or a property.

        `name` is "tp_controller.play" or the end of a data path, such as "run_speed".
        """
        left, top, right, bottom = self.box("UI")
        shares = [across] if across else [0.3, 0.65]
        columns = [round(left + (right - left) * share) for share in shares]
        seen = set()
        for y, x in itertools.product(range(top + 8, bottom, 14), columns):
            self.point_at(x, y)
            found = self.run("under_pointer()").split("(")[0]
            if found == name or found.endswith(f".{name}"):
                return x, y
            seen.add(found)
        raise AssertionError(f"The sidebar shows no {name}, only {sorted(seen)}")

    def click_button(self, name, tab="Controller"):
        self.show_sidebar(tab)
        self.click(*self.find_button(name))
