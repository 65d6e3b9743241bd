import json
from datetime import timedelta

import pytest

from gate import Extraction, Label, Recorder, evaluate
from gate.store.columns import now
from gate.store.dead_letters import add_dead_letters, list_dead_letters
from gate.store.runs import list_runs, save_run
from tests.service.scenes import invoice, policy, review, router, stored


@pytest.fixture
def recorder(url):
    with Recorder(router(), url) as opened:
        yield opened


@pytest.fixture
def purge(gate, url):
    return lambda *options: json.loads(gate("purge", "--db", url, "--json", *options).out)


def purged_ids(url):
    return [
        row.document_id
        for row in stored(url)
        if row.purged_at and not row.input_json and not row.decision_json
    ]


def test_a_purge_by_id_takes_every_version_and_keeps_the_fact(gate, recorder, purge, url):
    for record in (invoice(1), invoice(1, sure=False), invoice(2)):
        recorder.decide(record)
    assert purge("--id", "inv-1", "--dry-run")["decisions"] == 2
    assert purged_ids(url) == []
    assert [purge("--id", "inv-1")["decisions"] for _ in range(2)] == [2, 0]
    assert purged_ids(url) == ["inv-1", "inv-1"]
    text = gate("explain", "inv-1", "--db", url).out
    assert "purged on" in text
    assert "below_threshold (total)" in text
    status = json.loads(gate("status", "--db", url, "--json").out)
    assert (status["decisions"], status["queue"]["documents"]) == (3, 0)


def test_a_purge_by_age_spares_the_young_the_waiting_and_the_freshly_reviewed(
    recorder, purge, url, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("gate.store.ledger.now", lambda: now() - timedelta(days=100))
        _, _, reviewed = [recorder.decide(invoice(number, sure=number == 1)) for number in (1, 2, 3)]
    recorder.decide(invoice(4))
    review(recorder.store, reviewed, {"total": "103.50"})
    assert purge("--older-than", "90d")["kept_waiting"] == 1
    assert purged_ids(url) == ["inv-1"]
    purge("--older-than", "90d", "--including-waiting")
    assert purged_ids(url) == ["inv-1", "inv-2"]


def test_dead_letters_and_runs_that_hold_the_document_go_too(recorder, purge):
    raws = [b'{"id": "caf\\u00e9", "fields": oops', "id,total\ncafé,3".encode(), b'{"id": "caf", "note": 1}']
    add_dead_letters(recorder.store, [("file", "cause", raw) for raw in raws])
    for name in ("café", "other"):
        save_run(recorder.store, f"with {name}", json.dumps({"documents": [{"id": name}]}).encode())
    purge("--id", "café")
    assert [letter.number for letter in list_dead_letters(recorder.store)] == [3]
    assert [run.run_id for run in list_runs(recorder.store)] == ["with other"]
    purge("--older-than", "0s")
    assert list_dead_letters(recorder.store) == list_runs(recorder.store) == []


@pytest.mark.parametrize("name", ["no label match", "unknown-type"])
def test_a_run_that_names_the_document_only_in_a_notice_goes_too(recorder, purge, name):
    records = [invoice(1), invoice(2, id="unknown-type", type="letter")]
    labels = [
        Label(id=each, fields={"total": "1.00"}) for each in ("inv-1", "unknown-type", "no label match")
    ]
    save_run(recorder.store, "run", evaluate(policy(), map(Extraction.parse, records), labels).to_json())
    assert purge("--id", name[:-1])["runs"] == 0
    assert (purge("--id", name)["runs"], list_runs(recorder.store)) == (1, [])


def test_purged_text_is_gone_from_every_sqlite_file_while_a_worker_has_it_open(gate, tmp_path):
    def on_disk():
        return b"".join(path.read_bytes() for path in tmp_path.glob("gate.db*"))

    with Recorder(router(), "gate.db") as recorder:
        for number in range(60):
            secret = f"secret-{number % 2}-"
            record = invoice(number, source={"pages": [secret * number * 20]}, fields={"vendor": secret})
            review(recorder.store, recorder.decide(record), {"vendor": secret + "corrected"})
        assert b"secret-1-corrected" in on_disk()
        assert gate("purge", *(f"--id=inv-{number}" for number in range(1, 60, 2))).code == 0
    assert b"secret-1" not in on_disk()
    assert b"secret-0-corrected" in on_disk()


def test_a_purge_needs_a_scope_and_reports_an_unknown_id(gate, recorder, url):
    assert gate("purge", "--db", url).code == 2
    assert "in the future" in gate("purge", "--db", url, "--older-than", "2999-01-01").err
    outcome = gate("purge", "--db", url, "--id", "typo")
    assert outcome.code == 1
    assert "'typo'" in outcome.err
