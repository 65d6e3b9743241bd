"""People at the keyboard, in Chromium."""

from base64 import b64decode

import pytest
from playwright.sync_api import expect

from tests.browser import browser as browser
from tests.review.office import AUDIT_ALL, bill, invoice

MARKUP = "<img src=x onerror=document.title='ran'></textarea>\"'{{7*7}}"
PICTURE = b64decode("R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=")
expect.set_options(timeout=30_000)


class Person:
    def __init__(self, page):
        self.page = page

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def field(self, name):
        return self.page.locator(f'.field[data-name="{name}"]')

    def leave_by(self, key):
        """Press a key that loads another page, and return that page's heading."""
        with self.page.expect_navigation():
            self.press(key)
        return self.page.locator("h1").inner_text()

    def start(self):
        expect(self.page.get_by_role("button", name="Start reviewing")).to_be_focused()
        return self.leave_by("Enter")


@pytest.fixture
def log_in(browser, served):
    contexts, faults = [], []

    def follow_link(name="reviewer-1"):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(served.url) or faults.append(sent.url))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.goto(f"{served.url}/login#{served.tokens[name]}")
        page.wait_for_url("**/queue")
        return Person(page)

    yield follow_link
    for context in contexts:
        context.close()
    assert faults == []


def test_two_reviewers_clear_a_queue_by_keyboard_and_never_get_the_same_document(office, log_in):
    office.route(bill(1), bill(2, total="$702.50"), bill(3, vendor="Invented"), bill(4), bill(5))
    one, two = log_in("reviewer-1"), log_in("reviewer-2")
    assert (one.start(), two.start()) == ("bill-1", "bill-2")

    one.press("Enter", "Enter")
    two.press("Enter")
    two.type("$102.50")
    two.press("Enter")
    assert (one.leave_by("Enter"), two.leave_by("Enter")) == ("bill-3", "bill-4")

    one.press("Alt+a", "Enter")
    two.press("Alt+r")
    assert (two.leave_by("Enter"), one.leave_by("Enter")) == ("bill-5", "Queue")
    expect(one.page.get_by_text("with reviewer-2")).to_be_visible()
    two.press("Enter", "Enter")
    assert two.leave_by("Control+Enter") == "Queue"
    expect(two.page.get_by_text("The queue is clear")).to_be_visible()

    def values(vendor, total):
        return {"vendor": vendor, "total": total, "note": None}

    assert {name: (final["reviewer"], final["fields"]) for name, final in office.exported().items()} == {
        "bill-1": ("reviewer-1", values("Harbour Supplies", "101.50")),
        "bill-2": ("reviewer-2", values("Harbour Supplies", "102.50")),
        "bill-3": ("reviewer-1", values(None, "103.50")),
        "bill-4": ("reviewer-2", None),
        "bill-5": ("reviewer-2", values("Harbour Supplies", "105.50")),
    }
    assert all("note" not in review.labels for review in office.reviews())


def test_a_mismatch_shows_its_sum_and_rows_are_mended_by_keyboard(office, log_in):
    rows = [{"item": "Rope", "amount": "40.00", "sku": "R1"}, {"item": "Stray", "amount": "7.00"}]
    office.route(invoice(lines=rows))
    person = log_in()
    person.start()
    expect(person.page.locator(".sum")).to_contain_text("47.00")
    person.press("Enter", "Enter", "ArrowDown", "Alt+x", "Alt+n")
    person.type("Oars")
    person.press("Tab")
    person.type("50.00")
    expect(person.page.locator("#totals")).to_have_class("good")
    assert person.leave_by("Control+Enter") == "Queue"
    assert office.exported()["invoice-1"]["fields"]["lines"] == [rows[0], {"item": "Oars", "amount": "50.00"}]


def test_an_unreadable_correction_and_a_wrong_sum_are_stopped_before_saving(office, log_in):
    office.route(invoice())
    person = log_in()
    person.start()
    person.type("03/04/2026")
    person.press("Enter")
    person.type("99")
    person.press("Enter", "Enter", "Enter")
    expect(person.field("issued")).to_contain_text("more than one meaning")
    expect(person.field("issued").locator(".box")).to_be_focused()
    person.press("Escape", "Enter", "Enter")
    expect(person.page.locator("#save")).to_contain_text("Save anyway")
    assert office.reviews() == []
    person.leave_by("Enter")
    assert office.exported()["invoice-1"]["fields"]["total"] == "99"


def test_the_flagged_field_comes_first_with_its_quote_and_its_box_in_view(office, log_in, images):
    (images / "page.gif").write_bytes(PICTURE)
    claim = {"value": "101.50 or so", "quote": "Total $101.50", "page": 9, "box": [0.1, 0.8, 0.4, 0.9]}
    record = bill(1, total=claim)
    record["source"] = {"pages": ["Terms\n" * 60] * 8 + record["source"]["pages"], "images": ["page.gif"] * 9}
    office.route(record, trusting=True)
    person = log_in()
    person.start()
    first = person.page.locator(".field").first
    expect(first).to_contain_text("Cannot be read")
    expect(first.get_by_label("total")).to_be_focused()
    expect(person.page.locator("mark.near")).to_have_text("Total $101.50")
    expect(person.page.locator("mark.near")).to_be_in_viewport()
    expect(person.page.get_by_alt_text("Page 9")).to_have_js_property("naturalWidth", 1)
    expect(person.page.locator("rect.lit")).to_be_in_viewport()


def test_an_audit_is_typed_blind_and_its_disagreement_settled(office, log_in):
    office.route(bill(1, total="$701.50"), **AUDIT_ALL)
    person = log_in()
    person.start()
    assert "701" not in person.page.content()
    assert person.page.locator("mark").count() == 0
    person.type("harbour supplies\n101.50\n")
    person.leave_by("Enter")
    expect(person.field("total").locator(".choice")).to_have_text(["101.50", "$701.50"])
    person.press("Alt+1")
    assert person.leave_by("Enter") == "Queue"
    [audit] = office.reviews()
    assert (audit.audit, audit.fields) == (True, {"vendor": "Harbour Supplies", "total": "101.50"})


def test_holding_enter_down_confirms_one_field_and_saving_waits_for_the_rest(office, log_in):
    office.route(bill(1))
    person = log_in()
    person.start()
    for _ in range(5):
        person.page.keyboard.down("Enter")
    person.page.keyboard.up("Enter")
    person.press("Control+Enter")
    expect(person.page.locator("#left")).to_have_text("1 to check")
    assert office.reviews() == []


def test_a_filter_holds_from_one_document_to_the_next_and_a_skipped_one_is_passed_over(office, log_in):
    office.route(bill(1), invoice(1, total="1.00"), bill(2), invoice(2, total="2.00"))
    person = log_in()
    person.page.get_by_label("Reason").select_option("total_mismatch")
    person.page.get_by_role("button", name="Filter").focus()
    person.leave_by("Enter")
    assert [person.start(), person.leave_by("Alt+s"), person.leave_by("Alt+s")] == [
        "invoice-1",
        "invoice-2",
        "Queue",
    ]
    assert [entry.holder for entry in office.desk.queue()] == [None] * 4


def test_work_stays_on_the_page_when_someone_else_has_taken_the_document_over(office, log_in):
    office.route(bill(1))
    person = log_in()
    person.start()
    office.desk.release()
    office.other_desk.claim_next()
    person.type("Corrected")
    person.press("Enter", "Enter", "Enter")
    expect(person.page.get_by_role("alert")).to_contain_text("reviewer-2 is working on this")
    expect(person.page.get_by_label("vendor")).to_have_value("Corrected")


def test_a_documents_text_stays_text_on_every_page(office, served, log_in):
    record = bill(1, vendor={"value": MARKUP, "quote": MARKUP}, total=MARKUP, **{MARKUP: MARKUP})
    office.route(record | {"id": MARKUP, "extractor": MARKUP, "source": {"name": MARKUP, "pages": [MARKUP]}})
    person = log_in()
    page = person.page

    def shows_it_as_text():
        assert MARKUP in page.locator("main").inner_text()
        assert page.locator("img").count() == 0

    shows_it_as_text()
    person.start()
    expect(page.get_by_label("vendor")).to_have_value(MARKUP)
    person.press("Enter")
    expect(person.field("total")).to_contain_text("<img")
    shows_it_as_text()
    for name in (MARKUP, f"missing {MARKUP}"):
        page.get_by_label("Explain a document").fill(name)
        person.leave_by("Enter")
        shows_it_as_text()
    page.goto(f"{served.url}/dashboard")
    shows_it_as_text()


def test_logging_in_returns_to_the_page_that_was_wanted_and_never_to_another_site(served, log_in):
    person = log_in()
    page = person.page
    for start, end in (("/dashboard?days=7", "/dashboard?days=7"), ("/login?next=javascript:0", "/queue")):
        page.get_by_role("button", name="Log out").click()
        page.wait_for_url("**/login")
        page.goto(served.url + start)
        page.get_by_label("Your token").fill(served.tokens["reviewer-1"])
        person.leave_by("Enter")
        assert page.url == served.url + end
