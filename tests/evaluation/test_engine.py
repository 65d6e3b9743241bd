import pytest

from gate import Policy, evaluate
from gate.errors import InputError
from gate.evaluation.run import Run
from tests.evaluation.scenes import answer, codes, label, policy_of, vendors

VENDOR = policy_of({"vendor": "text"})
TWO_TYPES = Policy.model_validate(
    {"types": {"invoice": {"fields": {"vendor": "text"}}, "contract": {"fields": {"party": "text"}}}}
)


def test_the_figures_follow_from_the_five_verdicts():
    truths = [("Acme", 5), ("Acme", 5), ("Acme", None), (None, None)]
    answers = [("Acme", "5.00"), ("Bolt", None), ("Acme", 7), (None, None)]
    run = evaluate(
        policy_of(),
        [
            answer(n, {"vendor": v, "total": t}, cost_usd=0.25, latency_s=n)
            for n, (v, t) in enumerate(answers)
        ],
        [label(n, {"vendor": v, "total": t}) for n, (v, t) in enumerate(truths)],
    )
    (overall,) = run.metrics.extractors
    assert overall.verdicts == {"correct": 3, "wrong": 1, "missing": 1, "hallucinated": 1, "correct_empty": 2}
    assert overall.document_accuracy.value == 0.5
    assert overall.mean_score.value == 0.625
    assert (overall.total_cost_usd, overall.mean_latency_s.value) == (1.0, 1.5)
    assert [(cell.field, cell.accuracy.value) for cell in run.metrics.cells] == [
        ("total", 0.5),
        ("vendor", 0.75),
    ]


def test_a_field_that_is_not_labelled_is_not_graded_and_each_document_has_one_vote_in_the_mean_score():
    answers = [answer(n, {"vendor": "Acme", "total": 1}) for n in "ab"]
    labels = [label("a", {"vendor": "Bolt"}), label("b", {"vendor": "Acme", "total": 1})]
    (overall,) = evaluate(policy_of(), answers, labels).metrics.extractors
    assert (overall.mean_score.value, overall.accuracy.value) == (0.5, pytest.approx(2 / 3))


@pytest.mark.parametrize(
    ("right", "wrong", "standing"),
    [
        (149, 0, "within budget"),
        (148, 0, "too few labels"),
        (196, 4, "too close to call"),
        (6, 4, "over budget"),
    ],
)
def test_a_cell_is_judged_only_as_far_as_its_labels_allow(right, wrong, standing):
    assert evaluate(VENDOR, *vendors(right, wrong)).metrics.cells[0].standing == standing


def test_easy_blanks_do_not_hide_wrong_values():
    answers, labels = vendors(5, 5)
    answers += [answer(n, {}) for n in range(990)]
    labels += [label(n, {"vendor": None}) for n in range(990)]
    metrics = evaluate(VENDOR, answers, labels).metrics
    assert (metrics.cells[0].accuracy.value, metrics.cells[0].standing) == (0.995, "over budget")
    assert metrics.below(0.9) == [metrics.cells[0]]


def test_weakness_is_measured_against_each_cells_own_budget():
    policy = policy_of({"vendor": {"type": "text", "max_field_error": 0.2}, "total": "currency"})
    answers = [answer(n, {"vendor": "Acme" if n > 39 else "x", "total": int(n > 9)}) for n in range(100)]
    labels = [label(n, {"vendor": "Acme", "total": 1}) for n in range(100)]
    assert [cell.field for cell in evaluate(policy, answers, labels).metrics.cells] == ["total", "vendor"]


def test_overall_figures_are_weighted_to_the_traffic():
    common, rare = vendors(50, 0, "c", 9, tags={"via": "mail"}), vendors(0, 50, "r", 1, tags={"via": "fax"})
    policy = policy_of({"vendor": "text"}, stratify_by=["via"])
    metrics = evaluate(policy, common[0] + rare[0], common[1] + rare[1]).metrics
    assert metrics.extractors[0].document_accuracy.value == pytest.approx(0.9)
    assert [(each.stratum.tags["via"], each.accuracy.value) for each in metrics.strata] == [
        ("fax", 0),
        ("mail", 1),
    ]


def test_a_skipped_document_counts_as_missing():
    whole, labels = vendors(10, 0, extractor="whole")
    part, _ = vendors(6, 0, extractor="part")
    run = evaluate(VENDOR, whole + part, [*labels, label("unanswered", {"vendor": "Acme"})])
    assert [(each.skipped, each.verdicts["missing"]) for each in run.metrics.extractors] == [(5, 5), (1, 1)]
    shared_out = evaluate(VENDOR, whole + part, labels, answered_only=True)
    assert [each.documents for each in shared_out.metrics.extractors] == [6, 10]


def test_a_type_that_nobody_answered_is_missing_but_another_extractors_job_is_not():
    answers, labels = vendors(1, 0, extractor="invoices")
    labels.append(label("c", {"party": "Acme"}))
    assert [each.skipped for each in evaluate(TWO_TYPES, answers, labels).documents] == [True, False]
    answers.append(answer("c", {"party": "Acme"}, type="contract", extractor="contracts"))
    assert [each.skipped for each in evaluate(TWO_TYPES, answers, labels).documents] == [False, False]


def test_a_document_taken_for_another_type_is_missing_under_its_own():
    run = evaluate(
        TWO_TYPES, [answer("c", {"vendor": "Acme"})], [label("c", {"party": "Acme"}, type="contract")]
    )
    assert [(each.stratum.type, each.verdicts) for each in run.documents] == [
        ("contract", {"party": "missing"})
    ]
    assert "other_type" in codes(run)


def test_a_retry_is_its_own_stratum_and_adds_only_its_cost_to_the_overall_figures():
    answers = [
        answer("a", {"vendor": "x"}, cost_usd=1),
        answer("a", {"vendor": "Acme"}, attempt=2, cost_usd=2),
    ]
    metrics = evaluate(VENDOR, answers, [label("a", {"vendor": "Acme"})]).metrics
    assert [(each.stratum.retried, each.accuracy.value) for each in metrics.strata] == [(False, 0), (True, 1)]
    assert (metrics.extractors[0].documents, metrics.extractors[0].total_cost_usd) == (1, 3)


def test_an_ambiguous_value_counts_as_wrong_and_is_said_first_with_its_setting():
    dates = {"03/04/2026": "2026-04-03", "25/12/2026": "2026-12-25"}
    run = evaluate(
        policy_of({"day": "date"}),
        [answer(n, {"day": text}) for n, text in enumerate(dates)],
        [*(label(n, {"day": text}) for n, text in enumerate(dates.values())), label("x", {})],
    )
    assert [each.verdicts["day"] for each in run.documents] == ["wrong", "correct"]
    assert 'date_order = "DMY"' in str(run.notices[0])


def test_labels_written_against_the_policys_date_order_are_reported():
    labels = [label(1, {"day": "03/04/2026"}), label(2, {"day": "12/25/2026"})]
    run = evaluate(policy_of({"day": "date"}, date_order="DMY"), [answer(1, {}), answer(2, {})], labels)
    assert (run.notices[0].code, run.notices[0].examples) == ("contrary_labels", ("1 '03/04/2026'",))


def test_an_error_has_both_quotes_and_casts_doubt_on_a_label_that_is_not_in_the_source():
    source = {"name": "a.pdf", "pages": ["Acme Ltd", "Total 108.00\nCash 200.00"]}
    run = evaluate(
        policy_of(),
        [answer("a", {"vendor": "Acme Ltd", "total": 200}, source=source)],
        [label("a", {"vendor": "Acne Ltd", "total": "108"})],
        provenance=True,
    )
    vendor, total = run.documents[0].errors
    assert (vendor.likely_label_mistake, total.likely_label_mistake) == (True, False)
    assert (total.expected_provenance.text, total.extracted_provenance.text) == ("108.00", "200.00")
    assert total.expected_provenance.page == 2


def test_a_table_has_verdicts_for_each_column():
    policy = policy_of({"lines": {"type": "table", "columns": {"item": "text", "amount": "currency"}}})
    expected = [{"item": "a", "amount": 1}, {"item": "b", "amount": 2}]
    extracted = [{"item": "b", "amount": 3}, {"item": "a", "amount": 1}]
    run = evaluate(policy, [answer("a", {"lines": extracted})], [label("a", {"lines": expected})])
    assert {name: each.accuracy.value for name, each in run.metrics.cells[0].parts.items()} == {
        "item": 1,
        "amount": 0.5,
    }
    assert [(each.column, each.expected_row, each.extracted_row) for each in run.documents[0].errors] == [
        ("amount", 2, 1)
    ]


def test_extractors_are_compared_on_the_same_documents():
    good, labels = vendors(100, 0, extractor="good", latency_s=2)
    poor, _ = vendors(88, 12, extractor="poor", latency_s=2)
    found = {each.measure: each for each in evaluate(VENDOR, good + poor, labels).metrics.differences}
    accuracy = found["accuracy"]
    assert (accuracy.difference.value, accuracy.p_value) == pytest.approx((0.12, 2 * 0.5**12))
    assert 0 < accuracy.difference.low < 0.12 < accuracy.difference.high
    assert (accuracy.significant, found["latency_s"].significant) == (True, False)


def test_a_run_reads_back_the_same_whatever_the_order_of_its_input(tmp_path):
    answers, labels = vendors(3, 2, source={"pages": ["Other"]})
    run = evaluate(policy_of(), answers, labels, provenance=True)
    run.save(tmp_path / "run.json")
    again = Run.load(tmp_path / "run.json")
    assert (again.id, again.documents, again.metrics) == (run.id, run.documents, run.metrics)
    assert list(again.policy.types["invoice"].fields) == ["vendor", "total"]
    assert evaluate(policy_of(), answers[::-1], labels[::-1], provenance=True).id == run.id


def test_a_run_of_the_first_format_still_opens():
    run = Run.from_json(
        '{"format_version":1,"notices":[],"policy":{"types":{"t":{"fields":{"f":{"type":"text"}}}}},'
        '"documents":[{"id":"a","stratum":{"type":"t","extractor":"e"},"verdicts":{"f":"missing"},'
        '"errors":[{"field":"f","verdict":"missing","expected":"x","extracted":null}]}]}'
    )
    assert run.metrics.cells[0].verdicts["missing"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "not an evaluation run"),
        ('{"format_version":2,"documents":[]}', "Upgrade"),
    ],
)
def test_what_is_no_run_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        Run.from_json(content)


def test_nothing_to_grade_is_an_error_that_says_why():
    with pytest.raises(InputError, match=r"(?s)Nothing can be graded.*leading zeros"):
        evaluate(VENDOR, [answer("007", {})], [label("7", {"vendor": "Acme"})])
