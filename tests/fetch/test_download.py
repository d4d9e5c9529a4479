import gzip
import random

import pytest

from idol.fetch.errors import ChangedMeanwhile, FetchError
from tests.support.web import cut, reset, silence, status, trickle, wrong_length

DATA = random.Random(1).randbytes(50_000)


@pytest.mark.parametrize("then", [None, reset, silence])
def test_a_broken_download_resumes_by_range(web, get, then):
    assert get(web.put("/a", DATA, faults=[cut(20_000, then)]), timeout=1 if then is silence else 10) == DATA
    if then is not reset:  # A reset may overtake the bytes before it.
        assert web.log[-1].headers["Range"] == "bytes=20000-"
        assert web.log[-1].body_bytes == 30_000


def test_breaks_with_progress_between_them_use_up_no_retries(web, get):
    assert get(web.put("/a", DATA, faults=[cut(5000)] * 20), retries=1) == DATA


@pytest.mark.parametrize("first", [[], [cut(5000)]], ids=["at once", "after a break"])
def test_a_server_that_caps_its_ranges_is_asked_for_the_rest(web, get, first):
    def capped(call, file):
        start = int((call.headers["Range"] or "bytes=0-")[6:-1])
        part = DATA[start : start + 9000]
        span = f"bytes {start}-{start + len(part) - 1}/{len(DATA)}"
        call.reply(206, part, file.headers | {"Content-Range": span})

    assert get(web.put("/a", DATA, faults=first + [capped] * 9)) == DATA


def test_an_error_while_resuming_is_retried(web, get):
    assert get(web.put("/a", DATA, faults=[cut(5000), status(503), reset])) == DATA


@pytest.mark.parametrize(
    "options",
    [{"ranges": False}, {"headers": {"ETag": None, "Last-Modified": None}}],
    ids=["range", "validator"],
)
def test_without_range_or_validator_it_starts_again_and_repeats_nothing(web, get, options):
    assert get(web.put("/a", DATA, faults=[cut(20_000), cut(100)], **options)) == DATA
    assert web.log[-1].status == 200


def test_an_encoded_body_is_not_resumed_by_range(web, get):
    url = web.put("/a", gzip.compress(DATA), headers={"Content-Encoding": "gzip"}, faults=[cut(20_000)])
    assert get(url) == DATA
    assert web.log[-1].headers["Range"] is None


@pytest.mark.parametrize("honours_if_range", [True, False])
def test_two_versions_are_never_spliced(web, get, honours_if_range):
    def ignore_if_range(call, file):
        del call.headers["If-Range"]
        file(call)

    def replace(call, _):
        web.put("/a", DATA[::-1], faults=[] if honours_if_range else [ignore_if_range])

    with pytest.raises(ChangedMeanwhile):
        get(web.put("/a", DATA, faults=[cut(20_000, replace)]))


@pytest.mark.parametrize("difference", [-500, 500])
def test_a_wrong_length_does_not_cut_the_body(web, get, difference):
    assert get(web.put("/a", DATA, faults=[wrong_length(difference)])) == DATA


def test_what_came_before_a_lasting_break_is_delivered(web, make_client):
    url = web.put("/a", DATA, ranges=False, faults=[cut(20_000)] * 9)
    with make_client().open(url, trusted=True) as body:
        assert body.stream.read(len(DATA)) == DATA[:20_000]
        with pytest.raises(FetchError, match="broke off after 20,000 bytes: the connection closed"):
            body.stream.read(1)
    assert len(web.requests("/a")) == 4


def test_a_chunked_body_without_its_end_is_broken(web, get):
    def unfinished(call):
        call.start(200, {"Transfer-Encoding": "chunked"})
        call.send(b"3\r\nabc\r\n")
        call.close_connection = True

    with pytest.raises(FetchError, match="broke off after 3 bytes"):
        get(web.route("/a", unfinished))


def test_a_trickling_body_is_given_up(web, get):
    with pytest.raises(FetchError, match=r"network\.min_speed"):
        get(web.put("/a", DATA, faults=[trickle(0.02)] * 9), timeout=0.5, retries=1)


def test_trickling_headers_are_given_up(web, get):
    def endless_header(call):
        call.send(b"HTTP/1.1 200 OK\r\nX-Wait: ")
        while not call.pause(0.02):
            call.send(b".")

    with pytest.raises(FetchError, match=r"network\.min_speed"):
        get(web.route("/a", endless_header), timeout=0.5, retries=0)


def test_an_endless_body_meets_the_deadline(web, get):
    with pytest.raises(FetchError, match=r"network\.deadline"):
        get(web.put("/a", DATA * 20, faults=[trickle(0.01, 1000)]), deadline=0.2)
