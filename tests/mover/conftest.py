import pytest

from support.stage import VARIANTS, Stage


@pytest.fixture(params=VARIANTS)
def stage(request):
    """Builds a scenario: plain, mirrored 10 km out, from slivers, and at both extreme sizes."""
    variant = VARIANTS[request.param]
    return lambda *parts, **settings: Stage(variant, parts, **settings)
