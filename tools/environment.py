"""Local Python environments under .cache/, and what the other tools share."""

from __future__ import annotations

import ast
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("TP_CONTROLLER_CACHE") or ROOT / ".cache").resolve()

# What the bpy wheel links to, and what it renders with where there is no screen.
DEBIAN_LIBRARIES = (
    "libegl-mesa0 libegl1 libgl1 libgl1-mesa-dri libice6 libsm6 libx11-6 libxext6 libxfixes3 "
    "libxi6 libxkbcommon0 libxrender1 libxxf86vm1"
)
FEDORA_LIBRARIES = (
    "libICE libSM libX11 libXext libXfixes libXi libXrender libXxf86vm libxkbcommon "
    "mesa-dri-drivers mesa-libEGL mesa-libGL"
)


class ToolError(Exception):
    """Something the user can mend. The message says how."""


@dataclass(frozen=True)
class Release:
    """A Blender release as a Python module. Each is built for exactly one Python."""

    python: str
    requirements: tuple[str, ...]


RELEASES = {
    "4.5": Release("3.11", ("bpy==4.5.*", "numpy<2")),
    "4.2": Release("3.11", ("bpy==4.2.*", "numpy<2")),
    "newest": Release("3.13", ("bpy>=5.1",)),
}


def run_tool(main: Callable[[], int]) -> NoReturn:
    """Exit with main's status, and with a message instead of a traceback where one will do."""
    try:
        sys.exit(main())
    except ToolError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def say(text: str) -> None:
    print(text, flush=True)


def toml_value(path: Path, key: str) -> Any:
    """A string or a list of strings from one of our own files. Python before 3.11 has no TOML."""
    found = re.search(rf'^{key} = (".*?"|\[.*?\])$', path.read_text("utf-8"), re.M | re.S)
    if found is None:
        raise ToolError(f"{path} has no `{key}`.")
    return ast.literal_eval(found[1])


def dependency_group(name: str) -> list[str]:
    return toml_value(ROOT / "pyproject.toml", name)


def find_python(version: str) -> str | None:
    """The path of a Python of this major.minor version, if one is installed."""
    if version == "{}.{}".format(*sys.version_info):
        return sys.executable
    ask = "import sys; print('%d.%d' % sys.version_info[:2]); print(sys.executable)"
    for command in _python_commands(version):
        try:
            answer = subprocess.run(
                [*command, "-c", ask], capture_output=True, text=True, timeout=30
            )
        except (OSError, subprocess.TimeoutExpired):
            continue
        lines = answer.stdout.splitlines()
        if lines[:1] == [version]:
            return lines[1]
    return None


def _python_commands(version: str) -> Iterator[list[str]]:
    yield [f"python{version}"]
    if os.name == "nt":
        yield ["py", f"-{version}"]
        for python in Path(os.environ["APPDATA"]).glob(f"uv/python/cpython-{version}.*/python.exe"):
            yield [str(python)]
    home = Path.home()
    for folder, pattern in (
        (Path(os.environ.get("PYENV_ROOT") or home / ".pyenv"), f"versions/{version}.*"),
        (home / ".local/share/uv/python", f"cpython-{version}.*"),
        (Path("/opt/homebrew/opt"), f"python@{version}"),
        (Path("/Library/Frameworks/Python.framework/Versions"), version),
    ):
        for python in sorted(folder.glob(f"{pattern}/bin/python{version}"), reverse=True):
            yield [str(python)]


def pip(python: str | Path, *arguments: str) -> None:
    """Run pip, showing what it said only if it fails."""
    command = [str(python), "-m", "pip", "--disable-pip-version-check", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        tail = "\n".join(done.stderr.strip().splitlines()[-12:])
        raise ToolError(f"`pip {' '.join(arguments)}` failed:\n{tail}")


def environment(name: str, base_python: str, requirements: Sequence[str]) -> Path:
    """The Python of a virtual environment that holds the requirements, made on first use."""
    folder = CACHE / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "requirements.txt"
    if not (stamp.exists() and python.exists()):
        command = [base_python, "-m", "venv", "--clear", str(folder)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise ToolError(
                f"{base_python} could not make a virtual environment (on Debian and Ubuntu: "
                f"`sudo apt-get install python3-venv`).\n{done.stdout}{done.stderr}"
            )
        stamp.touch()
    installed = stamp.read_text("utf-8").splitlines()
    if not set(requirements) <= set(installed):
        say(f"Installing {', '.join(requirements)} into {folder} (once) ...")
        pip(python, "install", "--no-compile", *requirements)
        stamp.write_text("\n".join(requirements), "utf-8")
    return python


def bpy_environment(release: str | None, extra: Sequence[str] = ()) -> Path:
    """A Python that can import bpy. With no release named: 4.5, or else the newest."""
    choices = [release] if release else ["4.5", "newest"]
    for name in choices:
        base_python = find_python(RELEASES[name].python)
        if base_python:
            python = environment(f"bpy-{name}", base_python, [*RELEASES[name].requirements, *extra])
            _check_bpy_imports(python)
            return python
    first = RELEASES[choices[0]].python
    wanted = " or ".join(RELEASES[name].python for name in choices)
    raise ToolError(
        f"Blender's Python module (bpy) needs Python {wanted}. This is {sys.version.split()[0]}, "
        f"and no other was found. Install Python {first} from python.org, or with `pyenv install "
        f"{first}` or `uv python install {first}`, and run the same command again."
    )


def _check_bpy_imports(python: Path) -> None:
    done = subprocess.run(
        [str(python), "-c", "import bpy"], capture_output=True, text=True, errors="replace"
    )
    if done.returncode == 0:
        return
    message = f"bpy is installed but does not load:\n{done.stderr.strip()}"
    if "shared object" in done.stderr:
        install = (
            f"dnf install {FEDORA_LIBRARIES}"
            if shutil.which("dnf")
            else f"apt-get install {DEBIAN_LIBRARIES}"
        )
        message += (
            f"\nIt needs the X11 and OpenGL libraries, also with no screen:\n  sudo {install}"
        )
    raise ToolError(message)
