"""Routes for a capsule through a collision world, found with no set-up."""

from .navigator import Navigator, Navigators
from .route import Route, Waypoint
from .work import Search

__all__ = ["Navigator", "Navigators", "Route", "Search", "Waypoint"]
