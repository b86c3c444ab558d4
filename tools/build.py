"""Write one extension zip a platform into dist/."""

from __future__ import annotations

import argparse
import hashlib
import json
import platform
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools.environment import CACHE, ROOT, ToolError, pip, run_tool, say, toml_value

MANIFEST = ROOT / "blender_manifest.toml"
PACKAGE = ROOT / "tp_controller"


@dataclass(frozen=True)
class Wheel:
    file_name: str
    sha256: str


def _sdl_library(tag: str, sha256: str) -> Wheel:
    return Wheel(f"pysdl2_dll-2.32.10-py2.py3-none-{tag}.whl", sha256)


SDL_BINDINGS = Wheel(
    "PySDL2-0.9.17-py3-none-any.whl",
    "fe923dbf5c7b27bbc1eb2bf58abfa793f8f13fd7ae8b27b1bc2de49920bcbd41",
)
_SDL_MACOS = _sdl_library(
    "macosx_11_0_universal2", "5ccbd89cd2a032f4ac890606dfe5c33874c0e5e909b2e667438ad7d7fc7fcc5d"
)
_SDL_LINUX = _sdl_library(
    "manylinux_2_28_x86_64", "1e6139e3ce832d95d8376b77f4c9288bef34d6b131f844f2a5fcc8873ce8e6da"
)
_SDL_WINDOWS = _sdl_library(
    "win_amd64", "65eba83d68c33b22aa5eca6c9a8521cff5044435ecd5b49521068df82674de6a"
)
WHEELS: dict[str, tuple[Wheel, ...]] = {
    "linux-x64": (SDL_BINDINGS, _SDL_LINUX),
    "macos-arm64": (SDL_BINDINGS, _SDL_MACOS),
    "macos-x64": (SDL_BINDINGS, _SDL_MACOS),
    "windows-x64": (SDL_BINDINGS, _SDL_WINDOWS),
    "windows-arm64": (),  # There is no SDL wheel for it.
}


def this_platform() -> str:
    """Blender's tag for this machine. It need not be one that we have wheels for."""
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    processor = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    return f"{system}-{processor}"


def fetch(wheel: Wheel) -> bytes:
    """The wheel's contents, downloaded once and checked against its hash every time."""
    path = CACHE / "wheels" / wheel.file_name
    if not _matches(path, wheel):
        say(f"Fetching {wheel.file_name} ...")
        name, version, *_, tag = Path(wheel.file_name).stem.split("-")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            options = ["--no-deps", "--only-binary=:all:", f"--platform={tag}", f"--dest={folder}"]
            pip(sys.executable, "download", *options, f"{name}=={version}")
            fetched = Path(folder, wheel.file_name)
            if not _matches(fetched, wheel):
                raise ToolError(
                    f"The package index did not send {wheel.file_name} with the SHA-256 "
                    f"{wheel.sha256}. Check which index pip uses (`pip config list`)."
                )
            fetched.replace(path)
    return path.read_bytes()


def _matches(path: Path, wheel: Wheel) -> bool:
    return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == wheel.sha256


def _package_files() -> dict[str, bytes]:
    files = {}
    for path in PACKAGE.rglob("*"):
        parts = path.relative_to(PACKAGE).parts
        junk = path.suffix == ".blend1" or any(p.startswith((".", "__pycache__")) for p in parts)
        # The command line belongs to the pip package alone.
        if path.is_file() and not junk and parts[0] != "cli":
            files["/".join(parts)] = path.read_bytes()
    return files


def _manifest(platforms: list[str], wheels: tuple[Wheel, ...]) -> bytes:
    lines = [line for line in MANIFEST.read_text("utf-8").splitlines() if not line.startswith("#")]
    added = [f"wheels = {json.dumps([f'./wheels/{wheel.file_name}' for wheel in wheels])}"]
    if platforms:
        added.append(f"platforms = {json.dumps(platforms)}")
    # Top-level keys must come before the first table.
    first_table = next(index for index, line in enumerate(lines) if line.startswith("["))
    lines[first_table:first_table] = [*added, ""]
    return "\n".join([*lines, ""]).encode()


def build(tag: str, out: Path) -> Path:
    """Write one platform's zip. The same sources give the same bytes."""
    path = out / f"tp_controller-{toml_value(MANIFEST, 'version')}-{tag}.zip"
    return _write_zip(path, [tag], WHEELS[tag])


def build_for_this_machine(out: Path) -> Path:
    """A zip for trying out. It names no platform: Python and Blender may differ in theirs."""
    path = out / "tp_controller.zip"
    try:
        return _write_zip(path, [], WHEELS.get(this_platform(), ()))
    except ToolError as error:
        say(f"{error}\nGoing on without SDL, which only gamepads need.")
        return _write_zip(path, [], ())


def _write_zip(path: Path, platforms: list[str], wheels: tuple[Wheel, ...]) -> Path:
    files = _package_files()
    files["LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[MANIFEST.name] = _manifest(platforms, wheels)
    files.update({f"wheels/{wheel.file_name}": fetch(wheel) for wheel in wheels})

    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=WHEELS, help="build only this one")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="DIR")
    options = parser.parse_args()
    for tag in [options.platform] if options.platform else WHEELS:
        say(str(build(tag, options.out)))
    return 0


if __name__ == "__main__":
    run_tool(main)
