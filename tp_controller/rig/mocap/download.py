"""Downloads files into a temporary folder, while the window goes on hearing Esc."""

import hashlib
import http.client
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import Error
from .. import progress
from .free_library import RemoteFile

_TIMEOUT_SECONDS = 20.0
_CHUNK_BYTES = 1 << 16
_FIX = "Nothing was added. Try again, or get the files yourself and add their folder."


@contextmanager
def downloaded(address: str, files: list[RemoteFile]) -> Iterator[list[Path]]:
    """All of them, checked, or else an Error. They are deleted afterwards."""
    download = progress.kept("download", lambda: _Download(address, files))
    is_paused = False
    try:
        yield download.finish()
    except progress.Paused:
        is_paused = True
        raise
    finally:
        if not is_paused:
            download.close()


class _Download:
    """Its thread touches neither Blender nor the disk, so one that is stuck can be left to end."""

    def __init__(self, address: str, files: list[RemoteFile]) -> None:
        self._address, self._files = address, files
        self._contents: list[bytearray] = []
        self._failure, self._is_complete = "", False
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._fetch_all, daemon=True)
        progress.at_end(self.close)
        self._thread.start()

    def finish(self) -> list[Path]:
        while self._thread.is_alive():
            done, total = sum(map(len, self._contents)), sum(each.size for each in self._files)
            label = f"Downloaded {done / 1e6:.0f} of {total / 1e6:.0f} MB"
            progress.step(time.perf_counter(), label, lambda: self._thread.join(0.1))
        if not self._is_complete:
            raise Error(f"{self._failure or 'The download failed.'} {_FIX}")
        try:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="tp_controller_")
            paths = [Path(self._folder.name, each.name) for each in self._files]
            for path, content in zip(paths, self._contents, strict=False):
                path.write_bytes(content)
        except OSError as error:
            raise Error(
                f"The files cannot be saved ({error.strerror}). Make room on the disk."
            ) from error
        self._contents.clear()
        return paths

    def close(self) -> None:
        self._stop.set()
        self._thread.join(0.2)
        if self._folder is not None:
            self._folder.cleanup()

    def _fetch_all(self) -> None:
        for file in self._files:
            try:
                content = self._fetch(file)
            except (OSError, ValueError, http.client.HTTPException) as error:
                cause = error.reason if isinstance(error, urllib.error.URLError) else error
                self._failure = f'"{file.name}" could not be downloaded ({cause}).'
                return
            if hashlib.sha256(content).hexdigest() != file.sha256:
                self._failure = f'"{file.name}" arrived cut short or changed: its SHA-256 is wrong.'
                return
        self._is_complete = True

    def _fetch(self, file: RemoteFile) -> bytearray:
        self._contents.append(content := bytearray())
        if self._stop.is_set():
            return content
        with urllib.request.urlopen(self._address + file.name, timeout=_TIMEOUT_SECONDS) as reply:
            while len(content) <= file.size and not self._stop.is_set():
                if not (chunk := reply.read1(_CHUNK_BYTES)):
                    break
                content += chunk
        return content
