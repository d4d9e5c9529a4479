import json
import tracemalloc

import pytest

from idol.registries.steps import STEPS
from idol.steps import run_here
from idol.store.connect import open_store
from idol.store.tables import DISTRIBUTIONS
from tests.support.harvest import harvest_context, package

PROSE = "word " * 400


def ckan(numbers):
    return json.dumps({"result": {"results": [package(f"d{number}", notes=PROSE) for number in numbers]}})


def dcat(numbers):
    dump, description = "<http://rdfs.org/ns/void#dataDump>", "<http://purl.org/dc/terms/description>"
    return "".join(
        f'<urn:{n}> {dump} <http://example.org/{n}> .\n<urn:{n}> {description} "{PROSE}" .\n' for n in numbers
    )


@pytest.mark.parametrize("write", [ckan, dcat])
def test_memory_does_not_grow_with_the_catalogue(tmp_path, write):
    def peak(datasets):
        (tmp_path / "saved").write_text(write(range(datasets)))
        with open_store(str(tmp_path / str(datasets))) as store:
            context = harvest_context(store, f"{write.__name__}:{tmp_path}/saved")
            tracemalloc.start()
            try:
                run_here(context, STEPS)
                assert store[DISTRIBUTIONS].count() == datasets
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    # Holding the further 3,000 datasets would take over 6 MB.
    small = peak(2000)
    assert peak(5000) - small < 1_500_000
