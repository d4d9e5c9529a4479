"""The [freshness] section: how change is estimated, and what is checked when."""

import re
from dataclasses import dataclass

from idol.config.field import setting
from idol.config.spelling import nearest
from idol.errors import ConfigError

ESTIMATOR_NAMES = (
    *("auto", "Smoothed", "P_EmpDist", "P_ChoNaive", "A_EmpDist", "A_ChoNaive", "A_ChoImpr"),
    *("C_EmpDist", "C_ChoNaive", "C_ChoImpr", "C_UmbMarkov"),
)
_DAY = 86400.0
_BUDGET = re.compile(r"\s*(?:(\d+)\s*(?:requests?)?|(\d+(?:\.\d+)?)\s*(b|[kmgt]i?b))\s*", re.IGNORECASE)


def estimator_name(written: str) -> str:
    """The proper spelling. A number after C_UmbMarkov is the order of its chain."""
    names = {name.lower().replace("_", ""): name for name in ESTIMATOR_NAMES}
    plain = re.sub(r"[\s_:-]", "", written.lower())
    if order := re.fullmatch(r"cumbmarkov([1-9]\d{0,3})", plain):
        return f"C_UmbMarkov{order[1]}"
    if plain in names:
        return names[plain]
    close = nearest(plain, names)
    hint = f"did you mean {names[close]!r}? The" if close else "the"
    raise ConfigError(f"there is no estimator {written!r}; {hint} choices are {', '.join(ESTIMATOR_NAMES)}")


@dataclass(frozen=True, slots=True)
class Budget:
    amount: int
    in_bytes: bool = False

    @classmethod
    def read(cls, written: str) -> "Budget":
        if not (match := _BUDGET.fullmatch(written)):
            raise ConfigError(
                f'budget: expected a number of requests, or a size such as "500MB" or "2GB", not {written!r}'
            )
        if match[1]:
            return cls(int(match[1]))
        return cls(round(float(match[2]) * 1024 ** "bkmgt".index(match[3][0].lower())), in_bytes=True)


@dataclass(frozen=True, kw_only=True, slots=True)
class FreshnessSettings:
    stale_below: float = setting(0.5, "freshness under which a resource is stale", minimum=0, maximum=1)
    estimator: str = setting("auto", "for resources that have a history; docs/freshness.md names them")
    budget: str = setting(
        "",
        "distributions to request (500) or bytes to download (2GB), spent where a change is likeliest",
        flag="--budget",
    )
    unseen_share: float = setting(
        0.2, "part of the budget that goes first to what was never tried", minimum=0, maximum=1
    )
    tolerated_age: float = setting(
        _DAY, "expected age of our copy at which its next check is due", unit="seconds", minimum=1
    )
    longest_wait: float = setting(
        180 * _DAY,
        "time after which even a static resource is due",
        unit="seconds",
        minimum=1,
        maximum=36500 * _DAY,
    )

    def __post_init__(self) -> None:
        estimator_name(self.estimator)
        if self.budget:
            Budget.read(self.budget)
