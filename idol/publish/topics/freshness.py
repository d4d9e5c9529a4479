"""How likely each distribution is to be up to date."""

from idol.publish.entries import DistributionEntry, RunEntry, Topic
from idol.publish.namespaces import IDOL
from idol.publish.text import share
from idol.store.tables import FRESHNESS

# Tallies are whole numbers, so that the order in which they are added does not matter.
_SCALE = 10**9


def _distribution(entry: DistributionEntry) -> None:
    reading, freshness = entry.content.reading, entry.get(FRESHNESS)
    known = freshness.last_change if freshness else None
    entry.row["last_modified"] = known or (reading.last_modified if reading else None)
    if freshness is None or freshness.value is None:
        return
    stale = freshness.value < entry.part.settings.freshness.stale_below
    entry.row |= {"freshness": freshness.value, "freshness_basis": str(freshness.basis)}
    entry.tally.update(
        {"freshness known": 1, "stale": int(stale), "freshness": round(freshness.value * _SCALE)}
    )
    entry.describe((IDOL.lastChange, freshness.last_change))
    entry.measure(IDOL.freshness, float(freshness.value), (IDOL.basis, str(freshness.basis)))


def _run(entry: RunEntry) -> None:
    known = entry.totals["freshness known"]
    entry.summary["freshness"] = {
        "known": known,
        "stale": entry.totals["stale"],
        "mean": share(entry.totals["freshness"], known * _SCALE),
    }


TOPIC = Topic(distribution=_distribution, run=_run)
