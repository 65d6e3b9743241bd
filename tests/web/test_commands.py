import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import tomli_w

from gate.web.server import first_token
from tests.review.office import SETTINGS, bill

DOCS = Path(__file__).parents[2] / "docs"


@contextmanager
def gate_serve(*options):
    """Yields the first line printed, and all that is printed after it."""
    command = [sys.executable, "-m", "gate", "serve", "--port=0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1]
            httpx.get(f"{url}/login", timeout=60, trust_env=False).raise_for_status()
            yield url, server.stdout
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    assert server.returncode == 0


def test_the_first_start_prints_a_login_link_and_the_manuals_requests_work_with_its_token(gate):
    gate("init", "invoice", "--out", "policy.toml")
    page = (DOCS / "review.md").read_text(encoding="utf-8")
    (extraction, review) = map(json.loads, re.findall(r"--json '(.*?)'", page, re.DOTALL))
    with gate_serve("--policy", "policy.toml") as (url, printed):
        assert url.startswith("http://127.0.0.1:")
        printed.readline()
        link, token = printed.readline().strip().split("#")
        assert link == f"{url}/login"
        with httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False
        ) as client:
            decision = client.post("/api/extractions", json=extraction).json()
            assert client.post(f"/api/reviews/{decision['decision_id']}", json=review).json() == {
                "status": "saved"
            }
    assert "Reviewed by admin" in gate("explain", extraction["id"]).out


def test_a_worker_logs_alerts_too(gate, office):
    office.route(bill(1), audit_rate=1, audit_due_days=1e-9)
    Path("inbox").mkdir()
    Path("policy.toml").write_text(tomli_w.dumps(SETTINGS | {"audit_due_days": 1e-9}))
    assert '"overdue_audits"' in gate("worker", "inbox", "--policy", "policy.toml", "--once").err


def test_a_later_start_makes_no_new_token(office):
    assert [bool(first_token(office.store)) for _ in range(2)] == [True, False]


def test_tokens_are_added_listed_and_revoked(gate, office):
    token = gate("token", "add", "scanner", "--role", "admin").out.strip()
    assert token.startswith("gate_")
    assert "already" in gate("token", "add", "scanner").err
    assert "printable" in gate("token", "add", "two\nlines").err
    listed = gate("token", "list", "--json").out
    assert [(user["name"], user["role"]) for user in json.loads(listed)] == [("scanner", "admin")]
    assert token not in listed
    assert [gate("token", "revoke", "scanner").code for _ in range(2)] == [0, 2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--db", "missing.db"], "no store at"),
        (["--images", "missing"], "not a folder"),
        (["--calibration", "calibration.json"], "needs the --policy"),
        (["--allow-host", "https://review.example/"], "bare name"),
        (["--host", "0.0.0.0"], "Add --allow-host"),
    ],
)
def test_a_server_that_cannot_start_says_why(gate, options, cause):
    outcome = gate("serve", "--port=0", *options)
    assert (outcome.code, cause in outcome.err) == (2, True)


def test_a_port_in_use_does_not_spend_the_login_link(gate, office):
    office.route(bill(1))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in gate("serve", "--port", taken.getsockname()[1]).err
    assert json.loads(gate("token", "list", "--json").out) == []
