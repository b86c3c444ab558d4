"""Operators, panels and drawing."""


def register() -> None:
    pass


def unregister() -> None:
    pass
