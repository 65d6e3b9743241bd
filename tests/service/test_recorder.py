import json
import logging
import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from gate import Extraction, Gate, Recorder
from gate.errors import InputError
from gate.service.replay import replay
from gate.service.status import status_of
from gate.store.columns import now
from gate.store.entries import Entry
from gate.store.history import scan
from gate.store.purging import Purge
from gate.store.tables import suspensions
from tests.service.scenes import invoice, invoices, policy, router, stored, unreadable


@pytest.fixture
def recorder(url):
    with Recorder(router(), url) as opened:
        yield opened


def codes(decision):
    return [reason.code for reason in decision.reasons]


def drafts(recorder, *records):
    return [Entry.of(recorder.drafter.decide(Extraction.parse(record))) for record in records]


def test_the_stored_decision_is_the_gates_own_with_its_input(recorder, url):
    decision = recorder.decide(invoice(1))
    [row] = stored(url)
    assert decision == router().decide(invoice(1)) == row.decision()
    assert row.extraction() == Extraction.parse(invoice(1))


def test_a_version_is_decided_once_even_under_another_calibration(recorder, url):
    first = recorder.decide(invoice(1))
    with Recorder(Gate(policy()), url) as uncalibrated:
        assert uncalibrated.decide(dict(reversed(invoice(1).items()))) == first
    assert len(stored(url)) == 1


def test_a_repeat_inside_one_batch_is_stored_once(recorder, url):
    assert [result.new for result in recorder.commit(drafts(recorder, invoice(1), invoice(1)))] == [
        True,
        False,
    ]
    assert len(stored(url)) == 1


def test_other_content_is_a_new_version_which_replaces_the_old_one_in_the_queue(recorder, url):
    started = now()
    recorder.decide(invoice(1, sure=False))
    assert status_of(recorder.store, started).queue.documents == 1
    recorder.decide(invoice(1))
    assert [row.route for row in stored(url)] == ["review", "auto_accept"]
    assert status_of(recorder.store, started).queue.documents == 0


def test_awkward_text_and_long_decimals_come_back_as_they_went_in(recorder, url):
    record = invoice(1, id="𝄞" * 500, extractor="é" * 500, source={"pages": ["a\x00b \ud800 '); --"]})
    record["fields"] |= {"total": "12345678901234567890.12", "note": "x\x00\udfff", "𝄞" * 500: 1}
    decision = recorder.decide(record)
    [row] = stored(url)
    assert row.decision() == decision
    assert row.decision().fields["total"].value == Decimal("12345678901234567890.12")
    assert row.extraction().source.pages == ["a\x00b \ufffd '); --"]


def test_the_same_text_under_a_new_id_is_held_as_a_duplicate(recorder):
    batch = recorder.commit(drafts(recorder, invoice(1), invoice(1, id="copy")))
    assert [result.entry.facts.codes for result in batch] == [[], ["possible_duplicate"]]
    assert recorder.decide(invoice(1, id="later")).reasons[0].duplicate_of == "inv-1"
    assert recorder.decide(invoice(1, latency_s=2)).route == "auto_accept"


def test_duplicates_pass_where_the_policy_allows_them(url):
    with Recorder(router(hold_duplicates=False), url) as recorder:
        assert [recorder.decide(invoice(1, id=name)).route for name in "ab"] == ["auto_accept"] * 2


def test_of_copies_that_race_through_several_recorders_only_one_is_accepted(url):
    shared = router()

    def send(number):
        with Recorder(shared, url) as own:
            return [own.decide(invoice(text, id=f"{text}/{number}")).route for text in range(10)]

    with ThreadPoolExecutor(4) as pool:
        routes = list(pool.map(send, range(4)))
    assert [same_text.count("auto_accept") for same_text in zip(*routes, strict=True)] == [1] * 10


def test_threads_can_share_a_recorder(recorder, url):
    with ThreadPoolExecutor(8) as pool:
        decisions = list(pool.map(recorder.decide, invoices(30) * 3))
    assert decisions[:30] == decisions[30:60] == decisions[60:]
    assert [row.seq for row in stored(url)] == list(range(1, 31))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_recorder_works_on_both_sides_of_a_fork(recorder, url):
    def decide_all():
        for record in invoices(30):
            recorder.decide(record)

    children = [multiprocessing.get_context("fork").Process(target=decide_all) for _ in range(2)]
    for child in children:
        child.start()
    decide_all()
    assert [child.join() or child.exitcode for child in children] == [0, 0]
    assert len(stored(url)) == 30


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("opens_its_own", [False, True])
def test_a_forked_child_loses_nothing_when_its_parent_closes_the_store(recorder, url, opens_its_own):
    context = multiprocessing.get_context("fork")
    meeting = context.Barrier(2, timeout=60)

    def decide_before_and_after():
        own = Recorder(router(), url) if opens_its_own else recorder
        own.decide(invoice(1))
        meeting.wait()
        meeting.wait()
        own.decide(invoice(2))

    (child := context.Process(target=decide_before_and_after)).start()
    meeting.wait()
    recorder.close()
    meeting.wait()
    child.join()
    assert [row.document_id for row in stored(url)] == ["inv-1", "inv-2"]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_waits_for_other_threads_and_one_inside_a_transaction_is_refused(tmp_path):
    def exit_code_of_a_child():
        child = multiprocessing.get_context("fork").Process(target=recorder.decide, args=[invoice(1)])
        child.start()
        return child.join() or child.exitcode

    def read_slowly():
        with recorder.store.read():
            reading.set()
            time.sleep(0.2)

    reading = threading.Event()
    with Recorder(router(), tmp_path / "gate.db") as recorder:
        with recorder.store.read():
            assert (exit_code_of_a_child(), len(stored(tmp_path / "gate.db"))) == (1, 0)
        threading.Thread(target=read_slowly).start()
        reading.wait()
        assert (exit_code_of_a_child(), len(stored(tmp_path / "gate.db"))) == (0, 1)


def test_a_store_in_memory_serves_threads_too():
    with Recorder(router(), "sqlite://") as recorder, ThreadPoolExecutor(4) as pool:
        list(pool.map(recorder.decide, invoices(10) * 2))
        assert len(list(scan(recorder.store))) == 10


def test_a_later_attempt_is_decided_in_the_light_of_stored_ones(recorder):
    started = now()
    assert recorder.decide(unreadable(1)).route == "retry"
    assert status_of(recorder.store, started).retries.documents == 1
    assert "no_progress" in codes(recorder.decide(unreadable(1, attempt=2)))
    _, second = recorder.commit(drafts(recorder, unreadable(2), unreadable(2, attempt=2)))
    assert "no_progress" in second.entry.facts.codes
    assert status_of(recorder.store, started).retries.documents == 0


def test_an_attempt_that_arrives_after_its_successor_leaves_that_one_in_the_queue(recorder):
    started = now()
    recorder.decide(unreadable(1, attempt=2))
    recorder.decide(unreadable(1))
    status = status_of(recorder.store, started)
    assert (status.queue.documents, status.retries.documents) == (1, 0)


def test_the_retry_loop_stores_every_attempt(recorder, url):
    run = recorder.run(lambda source, feedback: invoice(1) if feedback else unreadable(1), None)
    assert [row.decision() for row in stored(url)] == [attempt.decision for attempt in run.attempts]
    assert [row.attempt for row in stored(url)] == [1, 2]


def test_an_earlier_attempt_that_was_never_stored_is_refused(recorder):
    with pytest.raises(InputError, match="not stored"):
        recorder.decide(invoice(1), previous=[router().decide(unreadable(1))])


def test_a_suspension_holds_for_a_draft_made_before_it_and_in_replay(recorder):
    [draft] = drafts(recorder, invoice(1))
    with recorder.store.write() as connection:
        cell = {"stratum": draft.stratum, "field": "total", "blank": False}
        connection.execute(suspensions.insert().values(at=now(), suspended=True, **cell))
    [result] = recorder.commit([draft])
    assert (draft.route, result.entry.facts.reasons) == ("auto_accept", (("suspended", "total"),))
    assert replay(recorder.store, scan(recorder.store)).same == 1


def test_a_purged_document_that_comes_again_gets_its_decision_and_stays_purged(recorder, url):
    first = recorder.decide(invoice(1))
    Purge(recorder.store).documents(["inv-1"])
    with Recorder(Gate(policy()), url) as uncalibrated:
        assert uncalibrated.decide(invoice(1)) == first
    assert [row.input_json for row in stored(url)] == [None]


def test_an_event_names_the_route_and_reasons_and_no_value(recorder, caplog):
    with caplog.at_level(logging.INFO, "gate"):
        recorder.decide(invoice(1, sure=False))
    [event] = map(json.loads, caplog.messages)
    assert (event["id"], event["route"], event["reasons"]) == ("inv-1", "review", ["below_threshold"])
    assert event["stratum"]["type"] == "invoice"
    assert "Harbour" not in caplog.text
    assert "$7.77" not in caplog.text


def test_the_library_prints_nothing(recorder, capsys):
    recorder.decide(invoice(1))
    assert capsys.readouterr() == ("", "")
