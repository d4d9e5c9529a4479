"""How resources change: evidence, estimators, a recrawl schedule and dynamics. Nothing here needs Beam."""
