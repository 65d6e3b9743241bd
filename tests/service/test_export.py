import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gate import Recorder
from gate.service.export import final_values
from gate.store.purging import Purge
from tests.service.scenes import invoice, read_lines, review, router, stored, unreadable


@pytest.fixture
def recorder(url):
    with Recorder(router(), url) as opened:
        yield opened


def exported(recorder, after=0):
    return list(final_values(recorder.store, after)[0])


def totals(recorder):
    return [(final["status"], final["fields"]["total"]) for final in exported(recorder)]


def test_only_settled_documents_are_handed_on_and_each_says_how_it_was_settled(recorder):
    held, rejected, _ = (recorder.decide(invoice(number, sure=False)) for number in (1, 2, 3))
    recorder.decide(unreadable(4))
    recorder.decide(invoice(5))
    review(recorder.store, held, {"total": "101.50"})
    review(recorder.store, rejected, {}, "rejected")
    assert [(final["id"], final["status"], final["fields"]) for final in exported(recorder)] == [
        ("inv-5", "auto_accepted", {"vendor": "Harbour Supplies", "total": "105.50", "note": None}),
        ("inv-1", "reviewed", {"vendor": "Harbour Supplies", "total": "101.50", "note": None}),
        ("inv-2", "rejected", None),
    ]


def test_a_final_value_keeps_its_currency_and_marker_and_names_what_nobody_checked(recorder):
    decision = recorder.decide(invoice(1, fields={"vendor": "Harbour Supplies", "total": "$9.00 CR"}))
    review(recorder.store, decision, {"vendor": "Harbour"})
    [final] = exported(recorder)
    assert (final["currencies"], final["markers"]) == ({"total": "$"}, {"total": "CR"})
    assert (final["checked"], final["unchecked"]) == (["vendor"], ["total", "note"])


def test_the_latest_version_gives_the_one_final_value(recorder):
    recorder.decide(invoice(1))
    recorder.decide(invoice(2, id="inv-1"))
    assert totals(recorder) == [("auto_accepted", "102.50")]


def test_a_version_that_waits_for_review_withholds_the_one_that_it_replaces(recorder):
    recorder.decide(invoice(1))
    held = recorder.decide(invoice(2, id="inv-1", sure=False))
    assert totals(recorder) == []
    review(recorder.store, held, {"total": "102.50"})
    assert totals(recorder) == [("reviewed", "102.50")]


def test_a_correction_outlasts_a_new_extraction_of_the_same_text_but_not_of_new_text(recorder):
    review(recorder.store, recorder.decide(invoice(1, sure=False)), {"total": "999.00"})
    assert recorder.decide(invoice(1)).route == "auto_accept"
    assert totals(recorder) == [("reviewed", "999.00")]
    recorder.decide(invoice(2, id="inv-1"))
    assert totals(recorder) == [("auto_accepted", "102.50")]


def test_a_review_outranks_another_extractors_accepted_value(recorder):
    review(recorder.store, recorder.decide(invoice(1, extractor="other")), {"total": "999.00"})
    recorder.decide(invoice(1))
    assert totals(recorder) == [("reviewed", "999.00")]


def test_a_correction_after_the_cursor_is_handed_on_again(recorder):
    decision = recorder.decide(invoice(1))
    _, cursor = final_values(recorder.store)
    assert exported(recorder, cursor) == []
    review(recorder.store, decision, {"total": "999.00"})
    assert [final["fields"]["total"] for final in exported(recorder, cursor)] == ["999.00"]


def test_a_purged_document_is_not_passed_over_in_silence(recorder):
    recorder.decide(invoice(1))
    Purge(recorder.store).documents(["inv-1"])
    assert [(final["purged"], final["fields"]) for final in exported(recorder)] == [(True, None)]


def test_a_reader_that_follows_the_cursor_misses_nothing_while_four_writers_commit(recorder, url):
    def write(first):
        with Recorder(recorder.router, url) as own:
            for number in range(first, 240, 4):
                own.decide(invoice(number))

    seen, cursor, finished = [], 0, False
    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, first) for first in range(4)]
        while not finished:
            finished = all(writer.done() for writer in writers)
            finals, cursor = final_values(recorder.store, cursor)
            seen += [final["id"] for final in finals]
    assert [writer.result() for writer in writers] == [None] * 4
    assert len(seen) > 200
    assert seen == [row.document_id for row in stored(url) if row.route == "auto_accept"]


def test_the_cursor_file_moves_on_only_after_a_whole_export(gate, recorder, url):
    def export(*more):
        return gate("export", "--db", url, "--cursor-file", "cursor", *more)

    recorder.decide(invoice(1))
    assert export("--out", ".").code == 2
    assert [final["id"] for final in read_lines(export().out)] == ["inv-1"]
    recorder.decide(invoice(2))
    assert json.loads(export("--out", "out.jsonl", "--json").out) == {"exported": 1, "cursor": 2}
    assert "Remove it once it has been read" in export("--out", "out.jsonl").err
    assert export().out == ""
    assert "past this store's last" in export("--after", 3).err


def test_csv_has_a_row_a_document_and_formulas_stay_text(gate, recorder, url):
    decision = recorder.decide(invoice(1, sure=False))
    review(recorder.store, decision, {"vendor": "=1+1", "total": "-5.00"})
    gate("export", "--db", url, "--out", "out.csv")
    [row] = csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["id"], row["status"], row["vendor"], row["total"]) == ("inv-1", "reviewed", "'=1+1", "-5.00")


def test_every_decision_can_be_exported_purged_ones_as_facts(gate, recorder, url):
    first, _ = recorder.decide(invoice(1, sure=False)), recorder.decide(invoice(2))
    Purge(recorder.store).documents(["inv-2"])
    whole, purged = read_lines(gate("export", "--db", url, "--decisions").out)
    assert whole == first.model_dump(mode="json")
    assert (purged["route"], "fields" in purged, bool(purged["purged_at"])) == ("auto_accept", False, True)
    assert len(read_lines(gate("export", "--db", url, "--decisions", "--after", 1).out)) == 1
