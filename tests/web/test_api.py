import html
import json
import re

import jsonschema
import pytest

from gate.web.site import Site
from tests.review.office import AUDIT_ALL, bill, invoice, truth
from tests.store.servers import url as url
from tests.web.serving import serving


def test_a_system_submits_an_extraction_and_reviews_it_and_each_answer_fits_the_openapi(served, office):
    description = served.reviewer.get("/api/openapi.json").json()

    def call(client, method, path, body=None, **names):
        operation = description["paths"][path][method]
        answer = client.request(method, path.format(**names), json=body).raise_for_status().json()
        for data, part in ((body, operation.get("requestBody")), (answer, operation["responses"]["200"])):
            if data is not None:
                schema = part["content"]["application/json"]["schema"]
                jsonschema.validate(data, schema | {"components": description["components"]})
        return answer

    decision = call(served.admin, "post", "/api/extractions", invoice(total="99.00"))
    name = decision["decision_id"]
    assert (decision["route"], decision["totals"]["status"]) == ("review", "mismatch")
    assert call(served.admin, "post", "/api/extractions", invoice(total="99.00")) == decision

    [entry] = call(served.reviewer, "get", "/api/queue")
    assert (entry["id"], entry["stage"]) == ("invoice-1", "review")
    assert call(served.reviewer, "post", "/api/claims") == {"decision_id": name}
    task = call(served.reviewer, "get", "/api/tasks/{decision_id}", decision_id=name)
    assert task["to_check"] == ["issued", "total", "lines"]

    review = {"confirmed": ["issued", "lines"], "values": {"total": "90"}}
    checked = call(served.reviewer, "post", "/api/reviews/{decision_id}/check", review, decision_id=name)
    assert (checked["problems"], checked["totals"]["status"]) == ([], "match")
    saved = call(served.reviewer, "post", "/api/reviews/{decision_id}", review, decision_id=name)
    assert saved == {"status": "saved"}

    [story] = call(served.reviewer, "get", "/api/decisions/{name}", name="invoice-1")["decisions"]
    assert story["decision"] == decision
    assert [(each["reviewer"], each["fields"]["total"]) for each in story["reviews"]] == [
        ("reviewer-1", "90")
    ]
    assert call(served.reviewer, "get", "/api/status")["queue"]["documents"] == 0
    assert office.exported()["invoice-1"]["fields"]["total"] == "90"
    referred_to = set(re.findall(r"#/components/schemas/([\w-]+)", json.dumps(description)))
    assert referred_to <= description["components"]["schemas"].keys()


def test_the_queue_is_filtered_and_paged(served, office):
    office.route(bill(1), invoice(total="99.00"), bill(2), bill(3))

    def listed(**query):
        return served.reviewer.get("/api/queue", params=query).json()

    first, second = listed(limit=2)
    assert [each["id"] for each in listed(after=second["position"])] == ["bill-2", "bill-3"]
    assert [each["id"] for each in listed(stratum=first["stratum_key"])] == ["bill-1", "bill-2", "bill-3"]
    assert listed(reason="total_mismatch") == [second]


def test_the_queue_page_counts_what_waits_and_links_to_the_rest(served, office):
    office.route(*map(bill, range(53)))
    first = served.reviewer.get("/queue").text
    assert ("53 to review" in first, "bill-49" in first, "bill-50" in first) == (True, True, False)
    rest = served.reviewer.get(html.unescape(re.search(r'href="(.*?)">Newer', first)[1])).text
    assert ("3 more to review" in rest, "bill-50" in rest, "Newer" in rest) == (True, True, False)


def test_a_contracts_sentences_are_reflowed_and_its_tables_and_marks_stay_in_place(served, office):
    sentence, row = "the parties agree that " * 5 + "the", "Fee  for the year" + " and the next" * 8
    office.route(bill(1) | {"source": {"pages": [f"{sentence}\nprice is $101.50.\n{row}\n{row}"]}})
    page = served.reviewer.get("/explain?id=bill-1").text
    assert f"{row}\n{row}" in page
    assert f"{sentence} price is" in re.sub("</?mark.*?>", "", page)
    assert re.search(r'<mark data-value="1"[^>]*>101\.50</mark>', page)


def test_a_blind_audit_shows_nothing_of_the_extractors_answer_by_any_way_in(served, office):
    record = bill(1, vendor="Misread Name")
    record["source"]["ocr_vendor"] = "Misread Name"
    [audit] = office.route(record, **AUDIT_ALL)
    client = served.reviewer
    client.post("/api/claims")
    shown = ["/queue", "/dashboard", "/api/queue", f"/api/tasks/{audit}", f"/review/{audit}"]
    withheld = ["/api/decisions/bill-1", f"/api/decisions/{audit}", "/explain?id=bill-1"]
    answers = [client.get(path) for path in shown + withheld]
    assert [each.status_code for each in answers] == [200] * len(shown) + [423] * len(withheld)
    assert not any("Misread" in each.text for each in answers)

    assert client.post(f"/api/reviews/{audit}", json={"values": truth(1)}).json() == {"status": "settle"}
    task = client.get(f"/api/tasks/{audit}").json()
    assert (task["to_check"], task["decision"]["fields"]["vendor"]["raw"]) == (["vendor"], "Misread Name")


def test_a_refused_review_names_each_field_and_a_held_document_names_its_holder(served, office):
    [waiting] = office.route(bill(1))
    refused = served.reviewer.post(f"/api/reviews/{waiting}", json={"values": {"total": "ten"}})
    assert refused.status_code == 422
    assert [problem["field"] for problem in refused.json()["problems"]] == ["total", "vendor"]
    served.reviewer.post("/api/claims")
    taken = served.other_reviewer.post("/api/claims", json={"decision_id": waiting})
    assert (taken.status_code, taken.json()["detail"]) == (409, "reviewer-1 is working on this document.")
    served.reviewer.delete("/api/claims")
    assert served.other_reviewer.post("/api/claims").json() == {"decision_id": waiting}


def test_bad_input_gets_an_error_that_names_its_cause_and_stores_nothing(served, office):
    [waiting] = office.route(bill(1))
    review = f"/api/reviews/{waiting}"
    for method, path, body, status, cause in [
        ("POST", "/api/extractions", b"{", 422, "JSON"),
        ("POST", "/api/extractions", b"\xff\xfe\x00", 422, "The extraction: is not UTF-8"),
        ("POST", "/api/extractions", b"", 422, "JSON"),
        ("POST", "/api/extractions", b"[]", 422, "object"),
        ("POST", "/api/extractions", b'{"id": "a", "fields": {}}', 422, "type"),
        ("POST", review, b"{", 422, "JSON"),
        ("POST", review, b"[" * 100_000, 400, "body"),
        ("POST", review, b'{"confirm": []}', 422, "confirm"),
        ("POST", review, b'{"reject": "no"}', 422, "reject"),
        ("POST", review, b'{"values": {"total": NaN}}', 422, "total"),
        ("POST", review, b'{"values": {"total": "\\ud800", "\\ud800": 1}}', 422, "values"),
        ("POST", review, b'{"values": {"total": %s}}' % (b"[" * 40 + b"]" * 40), 422, "nested"),
        ("POST", "/api/reviews/%00", b"{}", 409, "not in the queue"),
        ("POST", "/api/claims", b'{"skip": ["\\u0000"]}', 422, "NUL"),
        ("GET", "/api/decisions/no/such%00one", None, 404, "no document"),
        ("GET", "/api/queue?limit=0", None, 422, "limit"),
        ("GET", f"/api/queue?after={2**63}", None, 422, "after"),
        ("GET", "/api/status?days=0", None, 422, "days"),
        ("GET", "/explain", None, 422, "id"),
        ("GET", "/explain?id=%00", None, 404, "no document"),
        ("GET", f"/review/{waiting}", None, 409, "You do not hold"),
    ]:
        answer = served.admin.request(
            method, path, content=body, headers={"Content-Type": "application/json"}
        )
        assert (answer.status_code, cause in answer.text) == (status, True), (path, answer.text)
    assert office.reviews() == []
    assert len(office.desk.queue()) == 1


@pytest.mark.parametrize("query", ["reason=%00", "stratum=%00", f"after={2**63 - 1}"])
def test_a_filter_that_nothing_matches_gives_an_empty_queue(served, office, query):
    office.route(bill(1))
    assert served.reviewer.get(f"/api/queue?{query}").json() == []
    assert served.reviewer.get(f"/queue?{query}").status_code == 200


def test_a_server_without_a_policy_says_so(office):
    with serving(Site(office.store)) as served:
        answer = served.admin.post("/api/extractions", json=bill(1))
    assert (answer.status_code, "--policy" in answer.text) == (409, True)
