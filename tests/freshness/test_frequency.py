import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idol.freshness.frequency import NEVER, declared_period

EU = "http://publications.europa.eu/resource/authority/frequency/"
DC = "http://purl.org/cld/freq/"
YEAR = 365.25
MONTH = YEAR / 12

SPELLINGS = {
    5 / 1440: [EU + "5MIN", "every 5 minutes", "PT5M"],
    1 / 24: ["Em tempo real", EU + "CONT", EU + "UPDATE_CONT", DC + "continuous", "R/PT1H"],
    1 / 2: [EU + "DAILY_2", EU + "12HRS", "twice a day", "Twice daily"],
    1: ["Diária", "Diário", "Diariamente", "Diari", "Giornaliera", " DAILY ", "täglich", "R/P1D"],
    7 / 3: [DC + "threeTimesAWeek", EU + "WEEKLY_3"],
    7: ["Semanal", DC + "weekly/", "P1W", "once a week", "R/2020-01-01/P7D", "week"],
    14: ["Bi-weekly", EU + "BIWEEKLY", "every other week", "every 2 weeks", "fortnightly"],
    MONTH / 2: ["Quinzenal/Trimestral", DC + "semimonthly", "R/P0.5M"],
    MONTH: [
        "Mensal, a partir da segunda quinzena do mês",
        "http://purl.org/linked-data/sdmx/2009/code#freq-M",
    ],
    2 * MONTH: ["Bimestral", "a cada 2 meses"],
    3 * MONTH: ["Trimestralmente", EU + "QUARTERLY", "R/P3M"],
    4 * MONTH: ["Quadrimestral", EU + "ANNUAL_3", DC + "threeTimesAYear"],
    6 * MONTH: ["Semestral", "Semi-annually", EU + "ANNUAL_2", "half-yearly"],
    YEAR: ["Anual", "Annually", "R/P1Y", "Annual, 2 months after the year's end"],
    NEVER: ["Static - Not Updated", EU + "NEVER"],
    None: [
        *("", "Não regular", "Sob demanda/necessidade", "Eleição", "asNeeded", "agosto 2021", "03/04/2024"),
        *("Manual Post", DC + "irregular", EU + "IRREG", EU + "UNKNOWN", "P", "P0D", "0 times a day"),
    ],
}


@pytest.mark.parametrize("days", SPELLINGS)
def test_spellings(days):
    assert {text: declared_period(text) for text in SPELLINGS[days]} == pytest.approx(
        dict.fromkeys(SPELLINGS[days], days)
    )


@given(st.text() | st.from_regex(r"(every|R/PT?)? ?[0-9.]{0,12} ?(times a )?(D|day|weeks)", fullmatch=True))
def test_any_text_gives_a_positive_period_or_none(text):
    period = declared_period(text)
    assert period is None or period > 0


def test_a_real_portal_leaves_unread_only_what_names_no_period(shared_data):
    with gzip.open(shared_data / "registries/ckan/dados-gov-br.package_search.rows800.json.gz") as file:
        packages = json.load(file)["result"]["results"]
    values = [e["value"] for p in packages for e in p.get("extras", []) if "frequ" in e["key"].lower()]
    unread = {value.lower() for value in values if declared_period(value) is None}
    assert len(values) > 100
    assert unread <= {"não regular", "eleição", "sob demanda/necessidade", "ver no arquivo csv"}
