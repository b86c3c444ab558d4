"""Find the user's Blender, and give it a profile of its own with the extension in it."""

from __future__ import annotations

import glob
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from .environment import ROOT, ToolError, toml_value

SETTING = "TP_CONTROLLER_BLENDER"

USUAL_PLACES = {
    "win32": (
        "$ProgramFiles/Blender Foundation/Blender*/blender.exe",
        "${ProgramFiles(x86)}/Steam/steamapps/common/Blender/blender.exe",
        "~/scoop/apps/blender/current/blender.exe",
        "~/Downloads/blender*/blender.exe",
    ),
    "darwin": (
        "/Applications/Blender*.app/Contents/MacOS/Blender",
        "~/Applications/Blender*.app/Contents/MacOS/Blender",
        "~/Library/Application Support/Steam/steamapps/common/Blender/*.app/Contents/MacOS/Blender",
    ),
    "linux": (
        "/snap/bin/blender",
        "/opt/[Bb]lender*/blender",
        "/usr/local/[Bb]lender*/blender",
        "~/[Bb]lender*/blender",
        "~/Applications/[Bb]lender*/blender",
        "~/Downloads/[Bb]lender*/blender",
        "~/.local/share/Steam/steamapps/common/Blender/blender",
    ),
}


def _version(blender: str) -> tuple[int, ...] | None:
    try:
        done = subprocess.run(
            [blender, "--version"], capture_output=True, text=True, errors="replace", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(r"^Blender (\d+)\.(\d+)", done.stdout, re.M)
    return (int(found[1]), int(found[2])) if found else None


def _objection(blender: str) -> str | None:
    """Why this program will not do."""
    version = _version(blender)
    if version is None:
        return f"{blender} does not start as Blender."
    major, minor, _ = toml_value(ROOT / "blender_manifest.toml", "blender_version_min").split(".")
    if version < (int(major), int(minor)):
        return (
            f"{blender} is Blender {version[0]}.{version[1]}; {major}.{minor} or newer is needed."
        )
    return None


def _candidates() -> Iterator[str]:
    on_path = shutil.which("blender")
    if on_path:
        yield on_path
    for pattern in USUAL_PLACES.get(sys.platform, ()):
        # Folders carry the version, so the newest sorts last.
        yield from sorted(glob.glob(os.path.expanduser(os.path.expandvars(pattern))), reverse=True)


def chosen_blender(path: str | None = None) -> str | None:
    """The Blender that the user named, here or in the environment. A wrong one is an error."""
    path = path or os.environ.get(SETTING)
    if not path:
        return None
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        inside = (Path(path, name) for name in ("Contents/MacOS/Blender", "blender.exe", "blender"))
        path = next((str(program) for program in inside if program.is_file()), path)
    objection = _objection(path)
    if objection:
        raise ToolError(f"{objection} Correct --blender or {SETTING}.")
    return os.path.abspath(shutil.which(path) or path)


def find_blender() -> str:
    """The chosen Blender, or else the first one installed that is new enough."""
    chosen = chosen_blender()
    if chosen:
        return chosen
    objections = []
    for blender in _candidates():
        objection = _objection(blender)
        if objection is None:
            return blender
        objections.append(objection)
    reason = " ".join(objections) or "No Blender was found on PATH or in the usual places."
    raise ToolError(f"{reason} Install it from blender.org, or set {SETTING} to its path.")


def profile_environment(profile: Path) -> dict[str, str]:
    """Environment variables under which Blender neither reads nor writes the user's own profile."""
    profile.mkdir(parents=True, exist_ok=True)  # Blender passes over a folder that is not there.
    kept = {key: value for key, value in os.environ.items() if not key.startswith("BLENDER_USER_")}
    return {**kept, "BLENDER_USER_RESOURCES": str(profile)}


def install_extension(blender: str, archive: Path, profile: Path) -> None:
    """Install and enable the zip with Blender's own installer."""
    command = ["--command", "extension", "install-file", "--repo", "user_default", "--enable"]
    done = subprocess.run(
        [blender, *command, str(archive)],
        env=profile_environment(profile),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
    )
    output = done.stdout + done.stderr
    installed = profile / "extensions/user_default/tp_controller"
    if done.returncode or not installed.is_dir():
        raise ToolError(f"Blender could not install {archive.name}:\n{output}")
