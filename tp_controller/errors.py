"""The one exception for things that a user can get wrong."""


class Error(Exception):
    """Something the user can fix. The message names the cause and the fix."""
