import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gate import Recorder
from gate.service.status import status_of
from tests.service.scenes import invoice, review, router, unreadable


@pytest.fixture
def recorder(url):
    with Recorder(router(), url) as opened:
        yield opened


def test_status_counts_routes_and_ranks_what_blocks_automation(gate, recorder, url):
    records = [
        invoice(1),
        invoice(1),
        invoice(2, sure=False),
        invoice(3, sure=False),
        invoice(3, id="copy", sure=False),
        invoice(4, extractor="new"),
    ]
    decisions = [recorder.decide(record) for record in records]
    review(recorder.store, decisions[2], {"total": "102.50"})
    status = json.loads(gate("status", "--db", url, "--json").out)
    assert status["routes"] == {"auto_accept": 1, "retry": 0, "review": 4}
    assert status["queue"]["documents"] == 3
    known, new = status["strata"]
    assert known["blockers"] == [
        {"code": "below_threshold", "field": "total", "decisions": 3, "alone": 2},
        {"code": "possible_duplicate", "field": None, "decisions": 1, "alone": 0},
    ]
    assert known["fields"][0] == {"name": "total", "values": 4, "blank": 0, "cleared": 1}
    assert (new["stratum"]["extractor"], new["reasons"]) == ("new", {"unknown_stratum": 1})
    assert "below_threshold" in gate("status", "--db", url).out


def test_any_period_counts_exactly_the_decisions_in_it(recorder, monkeypatch):
    chance, start = random.Random(0), datetime(2026, 6, 1, tzinfo=UTC)
    times = [start + timedelta(hours=6 * step) for step in range(20)]
    for number, time in enumerate(times):
        monkeypatch.setattr("gate.store.ledger.now", lambda time=time: time)
        recorder.decide(invoice(number, sure=False))
    for _ in range(40):
        since, until = (start + timedelta(hours=3 * step) for step in sorted(chance.sample(range(-4, 44), 2)))
        assert status_of(recorder.store, since, until).decisions == sum(
            since <= time < until for time in times
        )
        assert status_of(recorder.store, since).decisions == sum(since <= time for time in times)
    assert status_of(recorder.store, times[-1]).queue.oldest == start


@pytest.mark.parametrize("when", ["yesterday", "7", "12/06/2026", "-3d"])
def test_a_period_that_cannot_be_read_shows_the_forms(gate, when):
    assert "such as 30d" in gate("status", f"--since={when}").err


def test_metrics_cover_the_whole_store(gate, recorder, url):
    for record in (invoice(1), invoice(2), invoice(3, sure=False), unreadable(4)):
        recorder.decide(record)
    families = text_string_to_metric_families(gate("metrics", "--db", url).out)
    samples = {
        (sample.name, sample.labels.get("route")): sample.value
        for family in families
        for sample in family.samples
    }
    assert samples["gate_decisions_total", "auto_accept"] == 2
    assert samples["gate_queue_documents", None] == samples["gate_open_retries", None] == 1
