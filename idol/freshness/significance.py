"""Tail probabilities. scipy is loaded on first use, as most runs have too little history to need it."""


def f_tail(statistic: float, freedom_gained: int, freedom_left: int) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(freedom_gained, freedom_left, statistic))


def chi_square_tail(statistic: float, freedom: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(freedom, statistic))
