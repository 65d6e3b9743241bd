from collections import Counter

import pytest

from gate.errors import InputError
from gate.evaluation.sampling import draw_sample
from tests.evaluation.scenes import answer, policy_of


def traffic(prefix, count, **rest):
    return [answer(f"{prefix}{n}", {}, **rest) for n in range(count)]


def test_the_tightest_budget_sets_the_size():
    fields = {"a": "text", "b": {"type": "text", "max_field_error": 0.01}}
    (stratum,) = draw_sample(policy_of(fields), traffic("d", 1000)).strata
    assert (stratum.budget, stratum.needed, stratum.drawn) == (0.01, 299, 598)


def test_a_rare_tag_is_covered_and_the_weights_add_up_to_the_traffic():
    documents = traffic("m", 900, tags={"via": "mail"}) + traffic("f", 20, tags={"via": "fax"})
    sample = draw_sample(policy_of(), documents, by=["via"], size=30)
    assert Counter((each.id[0], each.weight) for each in sample.documents) == {("m", 30): 30, ("f", 1): 20}


def test_a_document_that_extractors_share_is_drawn_once_and_stands_rightly_for_each():
    documents = traffic("d", 1000, extractor="all") + traffic("d", 100, extractor="some")
    sample = draw_sample(policy_of(), documents, size=50)
    assert len({each.id for each in sample.documents}) == len(sample.documents) == 95
    assert sum(each.weight for each in sample.documents) == pytest.approx(1000)
    assert sum(each.weight for each in sample.documents if int(each.id[1:]) < 100) == pytest.approx(100)


def test_only_the_seed_decides_and_every_document_has_the_same_chance():
    policy, documents = policy_of(), traffic("d", 20)
    assert draw_sample(policy, documents, size=5) == draw_sample(policy, documents[::-1], size=5)
    draws = [draw_sample(policy, documents, size=5, seed=seed) for seed in range(400)]
    counts = Counter(each.id for draw in draws for each in draw.documents)
    assert len(counts) == 20
    assert all(70 <= count <= 130 for count in counts.values())


def test_a_misspelt_tag_is_refused():
    with pytest.raises(InputError, match="Did you mean 'channel'"):
        draw_sample(policy_of(), traffic("d", 3, tags={"channel": "mail"}), by=["chanel"])
