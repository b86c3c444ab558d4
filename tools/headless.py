"""Run a Python module with bpy and no window: on a bpy wheel, or else inside Blender itself."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence

from .blender_app import find_blender
from .environment import CACHE, RELEASES, ROOT, ToolError, bpy_environment, pip, say

INSTALLED = "installed"
BLENDERS = (*RELEASES, INSTALLED)


def module_command(
    module: str, arguments: Sequence[str], blender: str | None = None, packages: Sequence[str] = ()
) -> list[str]:
    """A command that acts as `python -m module` in the clone. `blender` is one of BLENDERS."""
    if blender == INSTALLED:
        return _inside_blender(find_blender(), module, arguments, packages)
    try:
        return [str(bpy_environment(blender, packages)), "-m", module, *arguments]
    except ToolError as no_wheel:
        if blender:
            raise
        try:
            program = find_blender()
        except ToolError as no_blender:
            raise ToolError(f"{no_wheel}\nBlender itself would also do. {no_blender}") from None
        say(f"{no_wheel}\nUsing {program} instead.")
        return _inside_blender(program, module, arguments, packages)


def _inside_blender(
    program: str, module: str, arguments: Sequence[str], packages: Sequence[str]
) -> list[str]:
    start = [program, "--background", "--factory-startup", "--python-exit-code", "1"]
    paths = [str(ROOT)]
    if packages:
        ask = "import sys; print('python=%d.%d' % sys.version_info[:2])"
        answer = subprocess.run([*start, "--python-expr", ask], capture_output=True, timeout=300)
        version = re.search(rb"^python=([\d.]+)", answer.stdout, re.M)
        if version is None:
            raise ToolError(f"{program} does not run Python: {answer.stderr!r}")
        paths.append(_packages_for(version[1].decode(), packages))
    code = (
        f"import runpy, sys; sys.path[:0] = {paths!r}; sys.argv = {[module, *arguments]!r}; "
        f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
    )
    return [*start, "--python-expr", code]


def _packages_for(python_version: str, packages: Sequence[str]) -> str:
    """A folder of packages for Blender's Python, which leaves Blender's own folder as it is."""
    folder = CACHE / f"packages-{python_version}"
    stamp = folder / "requirements.txt"
    if not stamp.exists() or stamp.read_text("utf-8").splitlines() != list(packages):
        say(f"Installing {', '.join(packages)} into {folder} (once) ...")
        options = [f"--target={folder}", f"--python-version={python_version}"]
        pip(sys.executable, "install", "--upgrade", "--only-binary=:all:", *options, *packages)
        stamp.write_text("\n".join(packages), "utf-8")
    return str(folder)


def run_within(seconds: float, command: Sequence[str]) -> int:
    """Run a command in the clone and return its status. Blender can hang, even while exiting."""
    with subprocess.Popen(command, cwd=ROOT) as process:
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            # An interrupt first, so that it can end the programs that it started.
            process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
            raise ToolError(f"Stopped at the time limit of {seconds:g} s.") from None
