"""What a window asks of the camera. Each is a button of a look Command, so a replay repeats it."""

from typing import NamedTuple

BY_HAND = "camera by hand"
"""A person steers this play, and not a script."""
_CHOOSE = "camera:"


class ViewChoice(NamedTuple):
    mode: str
    camera: str = ""
    """For the mode "scene": the camera's name, or "" for the active one."""

    @property
    def request(self) -> str:
        return f"{_CHOOSE}{self.mode}:{self.camera}"

    @classmethod
    def of_request(cls, button: str) -> "ViewChoice | None":
        mode, _, camera = button.removeprefix(_CHOOSE).partition(":")
        return cls(mode, camera) if button.startswith(_CHOOSE) else None
