"""Time one peer on the records that the gate is timed on. Prints CPU seconds for each record."""

import json
import sys
import time
from contextlib import redirect_stdout


def bare(field):
    return field["value"] if isinstance(field, dict) else field


def leaves(record):
    for name, field in record["fields"].items():
        value = bare(field)
        if isinstance(value, list):
            for number, row in enumerate(value):
                yield from ((f"{name}[{number}].{column}", cell) for column, cell in row.items())
        else:
            yield name, value


def verifydoc(records):
    """From a dict, as the gate is. The adapter only hands over the values, so no extraction is timed."""
    from verifydoc import FieldPrediction, Schema, verify
    from verifydoc.adapters.base import ExtractorAdapter
    from verifydoc.ingest.loader import document_from_text

    class Given(ExtractorAdapter):
        def __init__(self, record):
            self.record = record

        def extract(self, doc, schema):
            return [FieldPrediction(path=path, value=value) for path, value in leaves(self.record)]

    schema = Schema()
    return lambda record: verify(
        document_from_text(record["id"], record["source"]["pages"]), schema, Given(record)
    )


def langextract(records):
    """Aligns one quote, where the gate decides the whole document."""
    from langextract.core.data import Extraction
    from langextract.resolver import Resolver

    def align(record):
        quote = next(field["quote"] for field in record["fields"].values() if field.get("quote"))
        return list(
            Resolver().align([Extraction("field", quote)], "\n".join(record["source"]["pages"]), 0, 0)
        )

    return align


def stickler(records):
    from pydantic import create_model
    from stickler import ComparableField, StructuredModel

    def model(name, sample):
        fields = {
            key: (list[model("Row", value[0])] if isinstance(value, list) else str | None, ComparableField())
            for key, value in sample.items()
        }
        return create_model(name, __base__=StructuredModel, **fields)

    document = model("Document", records[0]["truth"])

    def grade(record):
        extracted = {name: bare(record["fields"].get(name)) for name in record["truth"]}
        return document(**record["truth"]).compare_with(document(**extracted))

    return grade


request = json.load(sys.stdin)
records = request["records"]
work = {"verifydoc": verifydoc, "langextract": langextract, "stickler": stickler}[request["peer"]](records)
seconds = []
# Some peers print as they work.
with redirect_stdout(sys.stderr):
    while sum(seconds) < request["seconds"]:
        start = time.process_time()
        for record in records:
            work(record)
        seconds.append(time.process_time() - start)
json.dump(min(seconds) / len(records), sys.stdout)
