import pytest

from tests.protect.noise import seeded_noise


@pytest.fixture(autouse=True)
def noise():
    with seeded_noise():
        yield
