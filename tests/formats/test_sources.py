import json

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from gate import read_extractions


def joined(tmp_path, sources, *records):
    lines = [json.dumps({"fields": {}} | record) for record in records]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    refusals = []
    read = read_extractions(tmp_path / "in.jsonl", sources=sources, type="memo", on_error=refusals.append)
    return {each.id: each for each in read}, [str(each) for each in refusals]


def write_pdf(path, pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, content = writer.add_blank_page(300, 300), DecodedStreamObject()
        content.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
        page[NameObject("/Resources")] = names(Font=names(F=font))
    if password:
        writer.encrypt(password)
    writer.write(path)


def test_sources_fill_in_what_a_record_lacks(tmp_path):
    sources = [{"id": n, "type": "invoice", "source": {"name": "scan", "pages": ["text"]}} for n in (1, 2)]
    (tmp_path / "sources.json").write_text(json.dumps(sources))
    own = {"id": "2", "type": "receipt", "source": {"name": "own"}}
    read, _ = joined(tmp_path, tmp_path / "sources.json", {"id": "1"}, own, {"id": "3"})
    assert [each.type for each in read.values()] == ["invoice", "receipt", "memo"]
    assert (read["2"].source.name, read["2"].source.pages) == ("own", ["text"])


def test_bad_and_contradictory_sources_are_reported(tmp_path):
    lines = ['{"id": "a", "type": "x"}', '{"id": "b", "text": "misplaced"}', '{"id": "a", "type": "y"}']
    (tmp_path / "sources.jsonl").write_text("\n".join(lines))
    read, refusals = joined(tmp_path, tmp_path / "sources.jsonl", {"id": "a"})
    assert not read
    assert "sources.jsonl, line 2: has no source" in refusals[0]
    assert "lines 1 and 3" in refusals[1]


def test_sources_may_be_a_sheet(tmp_path):
    (tmp_path / "sources.csv").write_text('id,type,text\n007,invoice,"Total\n5"\n')
    read, _ = joined(tmp_path, tmp_path / "sources.csv", {"id": "007"})
    assert (read["007"].type, read["007"].source.pages) == ("invoice", ["Total\n5"])


def test_a_folder_gives_the_pages_of_text_files_and_pdfs(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\nline\ftwo\f")
    write_pdf(tmp_path / "b.pdf", ["Acme", "Total 108.00"])
    read, _ = joined(tmp_path, tmp_path, {"id": "a"}, {"id": "b"})
    assert read["a"].source.pages == ["one\nline", "two"]
    assert (read["b"].source.name, read["b"].source.pages) == ("b.pdf", ["Acme", "Total 108.00"])


def test_an_unreadable_document_costs_only_its_own_record(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7 cut off")
    write_pdf(tmp_path / "b.pdf", ["Acme"], password="secret")
    read, refusals = joined(tmp_path, tmp_path, {"id": "a"}, {"id": "b"}, {"id": "c"})
    assert list(read) == ["c"]
    assert "cannot be read as a PDF" in refusals[0]
    assert "password" in refusals[1]


def test_an_id_never_leads_out_of_the_folder(tmp_path):
    (tmp_path / "documents").mkdir()
    (tmp_path / "outside.txt").write_text("private")
    ids = ["../outside", str(tmp_path / "outside"), "x" * 400]
    read, _ = joined(tmp_path, tmp_path / "documents", *({"id": each} for each in ids))
    assert [each.source for each in read.values()] == [None] * 3
