import json
from pathlib import Path

import pytest
import sqlalchemy as sa

from gate import Gate, Recorder
from gate.store.database import Store
from gate.store.tables import contents
from tests.service.scenes import calibration, invoice, policy, router, unreadable


@pytest.fixture
def replay(gate, url):
    with Recorder(router(audit_rate=0.5), url) as recorder:
        for record in (
            invoice(1),
            invoice(1, id="copy"),
            invoice(2, sure=False),
            unreadable(3),
            unreadable(3, attempt=2),
            invoice(4, type="letter"),
        ):
            recorder.decide(record)

    def run(*options):
        outcome = gate("replay", "--db", url, "--json", *options)
        return outcome.code, json.loads(outcome.out)

    return run


def counts(result):
    return [result[kind] for kind in ("same", "differing", "other_version", "purged")]


def tamper(url, part, old, new):
    row = (contents.c.decision_seq == 1, contents.c.part == part)
    with Store(url) as store, store.write() as connection:
        body = connection.scalar(sa.select(contents.c.body).where(*row))
        connection.execute(contents.delete().where(*row))
        connection.execute(contents.insert().values(decision_seq=1, part=part, body=body.replace(old, new)))


def test_replay_reproduces_duplicates_retries_and_audits_from_the_store_alone(replay):
    code, result = replay()
    assert (code, counts(result)) == (0, [6, 0, 0, 0])


@pytest.mark.parametrize(
    ("part", "old", "new"), [("decision", "101.50", "901.50"), ("input", "A1", "B1"), ("input", "{", "?")]
)
def test_a_changed_record_differs_and_fails_the_replay(replay, gate, url, part, old, new):
    tamper(url, part, old, new)
    code, result = replay()
    assert (code, counts(result), result["examples"][0]["id"]) == (1, [5, 1, 0, 0], "inv-1")
    assert "inv-1" in gate("replay", "--db", url).out


def test_a_damaged_record_is_named_and_is_never_put_down_to_another_release(replay, gate, url, monkeypatch):
    tamper(url, "decision", "{", "?")
    monkeypatch.setattr("gate.service.replay.__version__", "99.0")
    assert counts(replay()[1]) == [5, 1, 0, 0]
    outcome = gate("explain", "inv-1", "--db", url)
    assert (outcome.code, "is damaged" in outcome.err) == (2, True)


def test_a_damaged_calibration_fails_the_replay(gate):
    with Recorder(router(), "gate.db") as recorder:
        recorder.decide(invoice(1))
        with recorder.store.write() as connection:
            connection.exec_driver_sql("DROP TRIGGER gate_snapshots_no_update")
            connection.exec_driver_sql("UPDATE gate_snapshots SET body = replace(body, 'scorer', 'scorex')")
    assert gate("replay").code == 1


def test_a_forecast_leaves_out_policies_that_an_activation_would_not_touch(gate):
    calibration().save("new.json")
    for number, name in enumerate(("payables", "other")):
        with Recorder(Gate(policy(name=name)), "gate.db") as recorder:
            recorder.decide(invoice(number))
    result = json.loads(gate("replay", "--calibration", "new.json", "--json").out)
    assert (result["compared"], result["not_covered"]) == (1, 1)


def test_an_activation_that_no_worker_follows_says_so(gate):
    calibration(1).save("new.json")
    Recorder(router(), "gate.db").close()
    assert "no worker" in gate("activate", "new.json").err
    Recorder(router(), "gate.db", follow_activations=True).close()
    assert gate("activate", "--back").err == ""


def test_what_another_release_decided_otherwise_is_counted_apart(replay, url, monkeypatch):
    tamper(url, "decision", "101.50", "901.50")
    monkeypatch.setattr("gate.service.replay.__version__", "99.0")
    code, result = replay()
    assert (code, counts(result)) == (0, [5, 0, 1, 0])


def test_an_older_evidence_version_still_explains_and_is_counted_apart(replay, gate, url, monkeypatch):
    monkeypatch.setattr("gate.routing.compatibility.EVIDENCE_VERSION", 99)
    assert counts(replay()[1]) == [0, 0, 6, 0]
    assert "accepted automatically" in gate("explain", "inv-1", "--db", url).out


def test_purged_decisions_are_counted_apart(replay, gate, url):
    gate("purge", "--id", "inv-3", "--db", url)
    assert counts(replay()[1]) == [4, 0, 0, 2]


def test_another_calibration_shows_what_would_change_and_stores_nothing(gate, url):
    calibration().save("new.json")
    with Recorder(Gate(policy()), url) as recorder:
        before = [recorder.decide(invoice(1)), recorder.decide(invoice(2, sure=False))]
        outcome = gate("replay", "--db", url, "--calibration", "new.json", "--json")
        assert recorder.decide(invoice(1)) == before[0]
    result = json.loads(outcome.out)
    assert (outcome.code, result["compared"], result["changed"]) == (0, 2, 1)
    assert [(row["was"], row["would_be"]) for row in result["routes"]] == [("review", "auto_accept")]
    assert {row["field"]: row["newly_cleared"] for row in result["fields"]} == {"total": 1, "vendor": 2}
    assert (
        "1 of 2 decisions would take another route"
        in gate("replay", "--db", url, "--calibration", "new.json").out
    )


@pytest.fixture
def worker(gate, url):
    calibration(1).save("new.json")
    with Recorder(router(), url, follow_activations=True) as recorder:
        yield recorder


def test_activation_switches_a_running_recorder_and_back(gate, url, worker):
    assert gate("activate", "new.json", "--db", url).code == 0
    assert worker.decide(invoice(1)).calibration == calibration(1).digest
    assert gate("activate", "--back", "--db", url).code == 0
    assert worker.decide(invoice(2)).calibration == calibration(0).digest


def test_a_restart_keeps_the_activation_and_a_newer_calibration_overrides_it(gate, url, worker):
    gate("activate", "new.json", "--db", url)
    for started_with, used in (
        (calibration(0), calibration(1)),
        (None, calibration(1)),
        (calibration(2), calibration(2)),
    ):
        with Recorder(Gate(policy(), started_with), url, follow_activations=True) as restarted:
            assert restarted.router.calibration.digest == used.digest


def test_activation_leaves_other_policies_and_plain_recorders_alone(gate, url, worker):
    with (
        Recorder(router(), url) as plain,
        Recorder(router(name="other"), url, follow_activations=True) as other,
    ):
        gate("activate", "new.json", "--db", url)
        assert (
            plain.decide(invoice(1)).calibration
            == other.decide(invoice(2)).calibration
            == calibration(0).digest
        )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: text.replace('"max_field_error":0.05', '"max_field_error":0.5'), "another policy"),
        (lambda text: text.replace('"invoice"', '"receipt"'), "none of the types"),
    ],
)
def test_a_broken_or_unfitting_calibration_is_refused_and_the_old_one_stays(
    gate, url, worker, damage, message
):
    Path("new.json").write_text(damage(Path("new.json").read_text()))
    outcome = gate("activate", "new.json", "--db", url)
    assert outcome.code == 2
    assert message in outcome.err
    assert worker.decide(invoice(1)).calibration == calibration(0).digest


def test_a_worker_whose_own_policy_does_not_fit_keeps_what_it_has(gate, url, caplog):
    calibration(1).save("new.json")
    with Recorder(Gate(policy(max_field_error=0.01)), url, follow_activations=True) as stricter:
        Recorder(router(), url, follow_activations=True).close()
        assert gate("activate", "new.json", "--db", url).code == 0
        assert stricter.decide(invoice(1)).calibration is None
    assert "activation_refused" in caplog.text


def test_there_is_no_going_back_from_the_first_calibration(gate, url, worker):
    assert "no other calibration" in gate("activate", "--back", "--db", url).err
