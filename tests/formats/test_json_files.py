import io
import json
import pickle
import random
import sys

import pytest

from gate import read_extractions, read_labels
from gate.errors import InputError
from gate.formats import json_records
from gate.formats.reading import ExtractionReader
from tests.evaluation.scenes import policy_of

RECORDS = [{"id": name, "type": "invoice", "fields": {"vendor": 'Mü {"]\\ller\u2028'}} for name in "abc"]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]


@pytest.fixture
def read(tmp_path):
    def ids_and_refusals(content, name="in.jsonl"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        refusals = []
        return [each.id for each in read_extractions(tmp_path / name, on_error=refusals.append)], refusals

    return ids_and_refusals


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n",
        json.dumps(RECORDS),
        "\ufeff" + json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_lines_arrays_and_indented_objects_read_alike(read, content):
    assert read(content) == (["a", "b", "c"], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{", "not valid JSON"),
        (b'{"id": "x", "type": "t", "fields": {"a": "cut', "not valid JSON"),
        (b"[1, 2]", "not a JSON object"),
        (b"[" * 100_000, "nested deeper"),
        (b'{"id": "x", "n": ' + b"9" * 5000 + b"}", "digits"),
        (b'{"id": "x", "type": "t", "fields": {"a": "caf\xe9"}}', "UTF-8"),
        (b'{"id": "x", "type": "t", "fields": {"a": 1, "a": 2}}', "'a' twice"),
        (b'{"id": "x", "type": "t", "fields": {"a": {"value": 1, "confidence": NaN}}}', "from 0 to 1"),
        (b'{"id": "x", "type": "t", "fields": {"a": {"value": 1, "confidence": 93}}}', "0.93"),
        (b'{"id": "x", "fields": {}}', "--type"),
        (b'{"ExpenseDocuments": []}', "--format textract"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
@pytest.mark.parametrize("position", [0, 1])
def test_a_bad_line_is_refused_with_its_place_and_the_others_are_read(read, line, cause, position):
    lines = [each.encode() for each in LINES]
    lines.insert(position, line)
    ids, (refusal,) = read(b"\n".join(lines))
    assert (ids, refusal.line, refusal.raw) == (["a", "b", "c"], position + 1, line)
    assert cause in refusal.cause


def test_without_on_error_a_bad_line_raises(tmp_path):
    (tmp_path / "labels.jsonl").write_text('\n{"id": "a"}')
    with pytest.raises(InputError, match=r"labels\.jsonl, line 2: fields is missing"):
        list(read_labels(tmp_path / "labels.jsonl"))


def test_a_line_over_the_limit_is_skipped(read, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_BYTES", 200)
    ids, (refusal,) = read("\n".join([LINES[0], "x" * 5000, LINES[1]]))
    assert (ids, refusal.line, "limit" in refusal.cause) == (["a", "b"], 2, True)


def test_a_bad_item_of_an_array_costs_no_other(read):
    ids, refusals = read(f'[\n{LINES[0]},\nnull,\n{{"id": }},\n{LINES[1]}\n]', "in.json")
    assert (ids, [each.line for each in refusals]) == (["a", "b"], [3, 4])


def test_an_array_cut_off_anywhere_is_never_taken_for_whole(read):
    content = json.dumps(RECORDS)
    assert all(read(content[:length], "in.json")[1] for length in range(1, len(content)))


def test_where_an_array_is_cut_into_chunks_does_not_matter(read, monkeypatch):
    chance = random.Random(0)
    for chunk in range(1, 40):
        monkeypatch.setattr(json_records, "_CHUNK", chunk)
        records = [each | {"note": "".join(chance.choices('{}[]"\\,\n é', k=12))} for each in RECORDS]
        assert read(json.dumps(records, indent=chunk % 3 or None)) == (["a", "b", "c"], [])


def test_a_lone_surrogate_is_read_from_standard_input(monkeypatch):
    line = b'{"id": "a", "fields": {"vendor": "x\\ud83d"}}'
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(line)))
    (extraction,) = read_extractions("-", type="invoice", extractor="mine")
    assert (extraction.fields["vendor"].value, extraction.extractor) == ("x\ufffd", "mine")


def test_a_flat_record_is_read_only_where_the_policy_knows_its_keys(tmp_path):
    (tmp_path / "in.json").write_text('[{"id": "a", "vendor": null}, {"id": "b", "data": {"vendor": "x"}}]')
    refusals = []
    labels = list(read_labels(tmp_path / "in.json", policy=policy_of(), on_error=refusals.append))
    assert ([each.fields for each in labels], len(refusals)) == ([{"vendor": None}], 1)


def test_a_file_in_another_encoding_gets_one_message(read):
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        read("\n".join(LINES).encode("utf-16"))


def test_a_copy_of_a_reader_parses_what_the_first_has_split(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"id": "a", "fields": {}}')
    (tmp_path / "sources.jsonl").write_text('{"id": "a", "type": "invoice"}')
    reader = ExtractionReader(tmp_path / "sources.jsonl", policy=policy_of())
    (raw,) = reader.split(tmp_path / "in.jsonl")
    assert pickle.loads(pickle.dumps(reader)).parse(raw).type == "invoice"
