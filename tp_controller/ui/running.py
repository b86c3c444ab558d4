"""The latest play's take, for Keep Last Play."""

from typing import Any

last_take: Any = None
