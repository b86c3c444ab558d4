"""The lowest way that a sole can take from where it is to its landing, over all edges."""

from bisect import bisect

from ....maths.vectors import clamp, direction_of, dot
from ....physics.ground import GroundPoint, GroundProbe
from ...profile import Sole
from .settings import FootSettings


class Route:
    """The ground with each edge widened by the foot's length, and shallow hollows bridged."""

    def __init__(
        self,
        probe: GroundProbe,
        start: GroundPoint,
        end: GroundPoint,
        sole: Sole,
        facing: complex,
        table: FootSettings,
    ) -> None:
        self._start, way = start.position, direction_of(end.position - start.position)
        self._way, length = way, abs(end.position - start.position)
        along, clearance = dot(way, facing), table.clearance
        front = max(sole.front * along, -sole.back * along, sole.front / 2) + clearance
        # A heel that is coming down is raised, so less of its length counts.
        back = max(0.8 * sole.back * along, -sole.front * along, sole.front / 2)
        margin = min(clearance, length / 4)
        corners = []
        for edge in probe.scan(probe.under(start.position, start.height) or start, way, length):
            rise = edge.rise
            top = max(edge.before.height, edge.after.height) + min(abs(rise), clearance)
            ends = (
                (-front, 0.0) if rise > probe.min_ledge else (0.0, back * (rise < -probe.min_ledge))
            )
            corners += [(clamp(edge.distance + e, margin, length - margin), top) for e in ends]
        deepest = sole.length / 2
        hull = [(0.0, start.height)]
        for x, z in [*sorted(corners), (length, end.height)]:
            while len(hull) > 1:
                (x0, z0), (x1, z1) = hull[-2:]
                under = (z - z0) * (x1 - x0) - (z1 - z0) * (x - x0)
                if not 0.0 <= under <= deepest * (x - x0):
                    break
                hull.pop()
            hull.append((x, z))
        self._distances, self._heights = [x for x, _ in hull], [z for _, z in hull]

    def height_at(self, position: complex) -> float:
        distance, heights = dot(position - self._start, self._way), self._heights
        index = bisect(self._distances, distance)
        if not 0 < index < len(heights):
            return heights[-1 if index else 0]
        near, far = self._distances[index - 1 : index + 1]
        return heights[index - 1] + (heights[index] - heights[index - 1]) * (distance - near) / (
            far - near
        )
