from gate import Extraction, Label, Policy


def policy_of(fields=None, **settings):
    fields = fields or {"vendor": "text", "total": "currency"}
    return Policy.model_validate({"types": {"invoice": {"fields": fields}}, **settings})


def answer(id, fields, **rest):
    return Extraction.parse({"id": id, "type": "invoice", "fields": fields, **rest})


def label(id, fields, **rest):
    return Label(id=id, fields=fields, **rest)


def vendors(right, wrong, prefix="d", weight=1.0, **rest):
    """Answers and labels for documents with one field."""
    values = ["Acme"] * right + ["Other"] * wrong
    answers = [answer(f"{prefix}{n}", {"vendor": value}, **rest) for n, value in enumerate(values)]
    return answers, [label(each.id, {"vendor": "Acme"}, weight=weight) for each in answers]


def codes(result):
    return [notice.code for notice in result.notices]
