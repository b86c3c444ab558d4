import pytest

from support.mover_scene import VARIANTS, MoverScene

# The two sizes repeat the plain scenario's arithmetic, so one Blender version is enough for them.
_SLOW = {"tiny": [pytest.mark.slow], "huge": [pytest.mark.slow]}


@pytest.fixture(params=[pytest.param(name, marks=_SLOW.get(name, [])) for name in VARIANTS])
def build(request):
    """Builds a scenario: plain, mirrored 10 km out, from slivers, and at both extreme sizes."""
    variant = VARIANTS[request.param]
    return lambda *parts, **settings: MoverScene(variant, parts, **settings)
