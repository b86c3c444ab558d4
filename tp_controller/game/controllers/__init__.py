"""What drives a character. Importing a controller's module here puts it into play."""

from . import directed, opponent, player  # noqa: F401
from .controller import Controller

CONTROLLERS = tuple(sorted(Controller.__subclasses__(), key=lambda each: -each.priority))
