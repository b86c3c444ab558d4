import pytest

from support.stage import VARIANTS, Stage


@pytest.fixture(params=VARIANTS)
def stage(request):
    """Builds a scenario: plain, 10 km out, mirrored, from slivers, and at both extreme sizes."""
    variant = VARIANTS[request.param]
    return lambda *parts, **settings: Stage(variant, parts, **settings)
