"""From no labels to automation, through a suspension, and back: by the API and the commands alone."""

import json
from itertools import count
from pathlib import Path

import pytest
import tomli_w

from gate.web.site import Site
from tests.review.office import SETTINGS, bill, truth
from tests.web.serving import serving

RATES = {"audit_rate": 0.3, "uncertified_audit_rate": 0.6}


def usual_extractor(number):
    """Now and then it takes the bill's number for the total, and is unsure of it."""
    total = {"value": f"${100 + number}.50", "confidence": 0.95}
    return bill(number, total={"value": str(number), "confidence": 0.4} if number % 40 == 7 else total)


def worse_extractor(number):
    """It misreads every second total in the text too, so that nothing but an audit can tell."""
    record = json.dumps(usual_extractor(number))
    return json.loads(record.replace(".50", ".60") if number % 2 else record)


class Team:
    def __init__(self, served, gate):
        self.served, self.gate, self.numbers = served, gate, count()

    def submit(self, extractor, documents=10):
        records = [extractor(next(self.numbers)) for _ in range(documents)]
        return [self.served.admin.post("/api/extractions", json=record).json() for record in records]

    def clear_the_queue(self):
        client = self.served.reviewer
        while name := client.post("/api/claims").json()["decision_id"]:
            task = client.get(f"/api/tasks/{name}").json()
            right = truth(int(task["id"].removeprefix("bill-")), note=None)
            values = {field: right[field] for field in task["to_check"]}
            client.post(f"/api/reviews/{name}", json={"values": values}).raise_for_status()

    def work_until(self, extractor, condition):
        decisions = []
        while not condition(self.health()):
            assert len(decisions) < 300, self.gate("status").out
            decisions += self.submit(extractor)
            self.clear_the_queue()
        return decisions

    def health(self):
        return json.loads(self.gate("status", "--json").out)["health"]

    def recalibrate(self):
        assert (
            self.gate("calibrate", "--from-store", "--policy", "policy.toml", "--out", "new.json").code == 0
        )
        assert self.gate("activate", "new.json").code == 0


def total_cell(health):
    cells = [cell for part in health["strata"] for cell in part["cells"]]
    return next(cell for cell in cells if (cell["field"], cell["blank"]) == ("total", False))


def total_is_due(health):
    return health["recalibration_due"] and total_cell(health)["progress"]["next_step"] == "recalibrate"


def accepted(decisions):
    return [decision for decision in decisions if decision["route"] == "auto_accept"]


def held_as_suspended(decisions):
    return all({"code": "suspended", "field": "total"} in each["reasons"] for each in decisions)


@pytest.mark.slow
def test_a_team_with_no_labels_earns_automation_loses_it_and_earns_it_back(gate, office):
    Path("policy.toml").write_text(tomli_w.dumps(SETTINGS | RATES))
    with serving(Site(office.store, office.recorder(follow_activations=True, **RATES))) as served:
        team = Team(served, gate)

        def earn_automation():
            decisions = []
            for _ in range(3):
                decisions += team.work_until(usual_extractor, total_is_due)
                team.recalibrate()
                if total_cell(team.health())["progress"]["next_step"] != "audit":
                    break
            return decisions

        assert not accepted(earn_automation())
        assert {review.audit for review in office.reviews()} == {True, False}
        assert total_cell(team.health())["state"] == "automated"

        automated = accepted(team.submit(usual_extractor, 40))
        team.clear_the_queue()
        assert len(automated) > 30
        assert all(each["fields"]["total"]["value"].endswith(".50") for each in automated)
        assert team.health()["alerts"] == []

        worse = team.work_until(worse_extractor, lambda health: health["suspensions"])
        caught = [
            each for each in accepted(worse) if each["audit"] and each["fields"]["total"]["value"][-2] == "6"
        ]
        assert {office.exported()[each["id"]]["fields"]["total"][-3:] for each in caught} == {".50"}
        assert "Automation of total is suspended" in gate("status").out
        assert 'kind="suspended"' in gate("metrics").out
        assert "was suspended by the monitor" in served.reviewer.get("/dashboard").text

        # The old audits, mostly right, would outvote the new ones if they still counted.
        team.recalibrate()
        assert gate("lift").code == 1

        assert held_as_suspended(earn_automation())
        assert held_as_suspended(team.submit(usual_extractor))
        assert "Lift the suspensions" in served.admin.get("/dashboard").text
        assert gate("lift").code == 0
        assert len(accepted(team.submit(usual_extractor))) >= 8
        assert [change["suspended"] for change in team.health()["suspensions"]] == [True, False]
