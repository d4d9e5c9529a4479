"""A few cases of each target in the normal build, so that scripts/fuzz keeps up with the code."""

import random

import pytest

from tests.fuzz.targets import SHARES


@pytest.mark.parametrize("target", SHARES, ids=lambda target: target.__name__)
def test_the_first_cases(target):
    for seed in range(20):
        target(random.Random(seed))
