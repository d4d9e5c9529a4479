import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from idol.config.freshness import ESTIMATOR_NAMES
from idol.errors import ConfigError
from idol.freshness.estimators import estimate, forecast
from idol.freshness.forecasts import Markov
from idol.freshness.history import History
from tests.support.histories import day

# The paper's figure 1, 0 0 0 1 1 0 0 1 0 1, with two changes between the last two looks.
EXAMPLE = History(np.array([3.5, 4.25, 7.5, 9.25, 9.75]), np.arange(11.0))
STATIC = History(np.array([]), np.arange(11.0))
RESTLESS = History(np.arange(10) + 0.75, np.arange(11.0))


def model(history, name):
    return estimate(history, name)[1]


def test_the_papers_intervals():
    assert model(EXAMPLE, "C_EmpDist").intervals.tolist() == [4, 1, 3, 2]
    assert [model(EXAMPLE, "C_EmpDist").next_change(p) for p in (0.25, 0.5, 0.7, 0.9)] == [1, 2, 3, 4]
    assert model(EXAMPLE, "C_EmpDist").probability(3) == 0.75


def test_the_papers_markov_chains():
    assert model(EXAMPLE, "C_UmbMarkov").chance_after([0]) == 1 / 2
    second = model(EXAMPLE, "C_UmbMarkov2")
    assert second.chance_after([0, 0]) == 2 / 3
    assert 1 - second.probability(3) == pytest.approx(1 / 12)
    assert [second.next_change(p) for p in (0.5, 0.75, 0.9, 11 / 12, 0.92, 0.99)] == [1, 2, 3, 3, 4, 5]


def test_each_kind_of_evidence_sees_its_own_intervals():
    assert model(EXAMPLE, "A_EmpDist").intervals.tolist() == [0.75, 3.25, 2.25]
    assert model(EXAMPLE, "P_EmpDist").intervals.tolist() == [0.75, 3.25, 1.75, 0.5]


@pytest.mark.parametrize(
    ("history", "name", "rate"),
    [
        (EXAMPLE, "P_ChoNaive", 4 / 6.25),
        (EXAMPLE, "C_ChoNaive", 4 / 10),
        (EXAMPLE, "C_ChoImpr", -math.log(6.5 / 10.5)),
        (EXAMPLE, "A_ChoNaive", 4 / (6 + 0.5 + 0.75 + 0.5 + 0.25)),
        (EXAMPLE, "A_ChoImpr", (3 - 4 / (10 * math.log(0.6))) / 8),
        (RESTLESS, "C_ChoImpr", -math.log(0.5 / 10.5)),
        (RESTLESS, "A_ChoImpr", 9 / 2.5),
    ],
)
def test_poisson_rates_and_their_exponential_waits(history, name, rate):
    assert model(history, name).next_change(0.9) == pytest.approx(math.log(10) / rate)
    assert model(history, name).probability(2) == pytest.approx(1 - math.exp(-2 * rate))


@pytest.mark.parametrize(
    "name", ["C_ChoNaive", "C_ChoImpr", "A_ChoNaive", "A_ChoImpr", "C_UmbMarkov", "C_UmbMarkov40"]
)
def test_a_static_resource_never_changes(name):
    assert (model(STATIC, name).next_change(0.5), model(STATIC, name).probability(1e9)) == (math.inf, 0)


def test_an_order_in_the_thousands():
    yearly = History(np.arange(0, 3000, 365.0), np.array([]))
    assert model(yearly, "C_UmbMarkov2000").next_change(0.9) == 365


def test_an_unseen_state_falls_back_on_a_shorter_memory():
    chain = Markov([0, 0, 1, 0, 0, 1, 0, 1, 1], step=1, order=3)
    assert chain.chance_after([1, 1, 1]) == chain.chance_after([1]) == 1 / 3
    assert math.isfinite(chain.next_change(0.999))


@pytest.mark.parametrize("name", ["C_ChoImpr", "A_ChoNaive", "A_ChoImpr"])
def test_uneven_looks_that_miss_changes_still_find_the_rate(name):
    random = np.random.default_rng(1)
    history = History(random.exponential(2, 9000).cumsum(), random.choice([0.2, 1, 7], 6000).cumsum())
    assert model(history, name).rate == pytest.approx(0.5, rel=0.05)
    assert model(history, "C_ChoNaive").rate < 0.3


def test_the_markov_chain_counts_a_long_gap_as_several_steps():
    looks = np.array([0, 1, 2.02, 3, 4, 4.98, 8, 9, 10])
    assert 1 - model(History(EXAMPLE.changes, looks), "C_UmbMarkov2").probability(3.1) == pytest.approx(
        1 / 12
    )


def test_the_default_picks_by_evidence():
    histories = [History.of(map(day, range(count))) for count in range(4)]
    picks = [(name, found is not None) for name, found in map(estimate, histories)]
    assert picks[1:] == [("P_ChoNaive", False), ("P_ChoNaive", True), ("Smoothed", True)]
    assert picks[0][1] is False


def test_the_default_is_sharp_for_a_regular_resource_and_right_for_a_poisson_one():
    weekly = forecast(day(7 * n) for n in range(20))
    assert 7 < weekly.next_change(0.9) < 7.2
    assert weekly.probability(6) < 0.001 < 0.999 < weekly.probability(8)
    poisson = forecast(map(day, np.random.default_rng(2).exponential(10, 3000).cumsum()))
    assert poisson.next_change(0.9) == pytest.approx(10 * math.log(10), rel=0.08)


@hypothesis_settings(max_examples=40)
@given(st.lists(st.floats(0.001, 500), min_size=1, max_size=12), st.floats(0.01, 0.99))
def test_the_two_answers_of_every_estimator_agree(intervals, confidence):
    history = History.of(map(day, np.cumsum([0, *intervals])))
    for name in (*ESTIMATOR_NAMES, "C_UmbMarkov3"):
        found = model(history, name)
        if found is None:
            assert name[0] in "AC" and sum(intervals) < 0.51
        elif math.isfinite(days := found.next_change(confidence)):
            assert found.probability(days * 0.999) - 1e-6 <= confidence <= found.probability(days) + 1e-6


def test_names_are_forgiving_and_errors_helpful():
    assert estimate(EXAMPLE, "c-umbmarkov:2")[0] == "C_UmbMarkov2"
    with pytest.raises(ConfigError, match="did you mean 'P_EmpDist'"):
        estimate(EXAMPLE, "p_empdst")
    with pytest.raises(ValueError, match="between 0 and 1"):
        model(EXAMPLE, "auto").next_change(1)
