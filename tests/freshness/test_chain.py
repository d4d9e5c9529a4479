import numpy as np
import pytest

from idol.freshness.chain import STATES, fit_chain


def steps(path):
    return [tuple(map(int, STATES[state])) for state in path]


def walk(rows, length, seed=0):
    """`rows(path)` gives the chances of the next state."""
    random, path = np.random.default_rng(seed), [0, 0]
    for draw in random.random(length):
        path.append(int(np.searchsorted(np.cumsum(rows(path)), draw)))
    return steps(path)


def rejected(chain):
    return {name for name, test in chain.tests.items() if test.rejected}


ONE, OTHER = np.random.default_rng(7).dirichlet(np.full(8, 3), (2, 8))


def test_a_planted_chain_is_recovered():
    chain = fit_chain(walk(lambda path: ONE[path[-1]], 20_000))
    assert np.abs([list(row.values()) for row in chain.transitions.values()] - ONE).max() < 0.03
    assert list(chain.limiting.values()) == pytest.approx(np.linalg.matrix_power(ONE, 50)[0], abs=0.01)
    assert rejected(chain) == {"independent"}
    assert [test.degrees_of_freedom for test in chain.tests.values()] == [49, 56, 392]


def test_each_test_finds_its_own_departure():
    assert rejected(fit_chain(walk(lambda path: ONE[0], 4000))) == set()
    assert "homogeneous" in rejected(
        fit_chain(walk(lambda p: (ONE if len(p) < 2000 else OTHER)[p[-1]], 4000))
    )
    assert "first_order" in rejected(fit_chain(walk(lambda path: ONE[path[-2]], 4000)))


def test_a_periodic_chain_and_states_that_are_passed_once():
    chain = fit_chain(steps([7] + [0, 2, 2] * 20 + [0, 5]))
    assert chain.limiting == pytest.approx({"000": 1 / 3, "010": 2 / 3, "111": 0}, abs=1e-6)


def test_too_little_history_gives_a_reason_and_no_number():
    short = fit_chain(steps([0, 2] * 5))
    assert (short.reason, short.limiting, short.tests) == ("needs 30 steps between runs, and has 10", {}, {})
    order = fit_chain(walk(lambda path: ONE[path[-1]], 300)).tests["first_order"]
    assert (order.reason, order.p_value) == ("needs 1024 steps between runs, and has 302", None)
    quiet = fit_chain(steps([0] * 40))
    assert quiet.limiting == {"000": 1}
    assert all(test.reason and test.p_value is None for test in quiet.tests.values())
