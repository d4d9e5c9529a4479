"""A stream may break at any byte. What it gave until then is in the whole document."""

import random
import re

import pytest

from idol.errors import IdolError
from tests.support import valid_documents
from tests.support.reading import Trickle, read


def statements(result):
    return {re.sub(rb"_:\S+", b"_:", line) for line in result.lines}


def assert_no_cut_invents(text):
    whole = statements(read(text))
    assert whole
    for size in range(1, len(text)):
        result = read(Trickle(text[:size], 2**20, failure=IdolError("reset")))
        assert statements(result) <= whole, text[:size]
        assert result.outcome.status != "ok"


@pytest.mark.parametrize("start", ["PREFIX e: <urn:e:>\n", "<urn:a> <urn:b> <urn:c> .\n"])
@pytest.mark.parametrize(
    "rest",
    [
        "<urn:s> <urn:p> 1.e+3 , 2.5 , 3.E1 .\n",
        "<urn:s> <urn:p> _:a..b .\n",
        "PREFIX : <urn:x:>\n:s :p :a..b , :a.%41 , :a.\\~ .\n",
        "<<\n<urn:s> <urn:p> <urn:o>\n>> <urn:q> <<(\n<urn:s> <urn:q> <urn:o>\n)>> .\n",
        "<urn:s> <urn:p> (\n<urn:x> <urn:y> <urn:z>\n) .\n",
        "<urn:s> <urn:p> 1 ~ <urn:r> {| <urn:q> 2 |} .\n",
        "PREFIX : <urn:x:>\n:s :p :o ~ :r.%41 .\n",
        '<urn:s> <urn:p> """\n<urn:x> <urn:y> <urn:z> .\n"""^^<urn:t> .\n',
    ],
)
def test_a_stump_that_is_valid_turtle(start, rest, either_parser):
    assert_no_cut_invents((start + rest).encode())


@pytest.mark.parametrize(("write", "size"), [(valid_documents.trig, 12), (valid_documents.rdf_xml, 2)])
def test_generated_documents(write, size):
    for seed in range(3):
        assert_no_cut_invents(write(random.Random(seed), size))
