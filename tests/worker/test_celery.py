"""The Celery task, on real Redis and PostgreSQL."""

import json
import os
import signal
import sys
import time

import pytest
from celery import Celery
from celery.signals import worker_init

from gate import Recorder
from gate.store.database import Store
from gate.store.dead_letters import list_dead_letters
from gate.store.statements import in_pages
from gate.worker.broker import QUEUE, celery_app
from gate.worker.task import register, submit
from tests.service.scenes import invoice, invoices, router, stored, write_gate, write_lines
from tests.store.servers import Postgres, Redis, shared_postgres, wait_until
from tests.worker.checks import assert_each_decided_once, decided

# The fleet's own app, with Redis giving a killed worker's messages back in seconds and not minutes.
IMPATIENT_APP = """
from gate.worker.fleet import app
app.conf.broker_transport_options |= {
    "visibility_timeout": 3, "unacked_mutex_expire": 2,
    "unacked_restore_interval": 0.5, "unacked_restore_throttle": 1,
}
app.conf.worker_lost_wait = 0.1
"""


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def send(redis):
    with celery_app(redis.url) as app:
        yield lambda records, per_message=1: [submit(app, page) for page in in_pages(records, per_message)]


@pytest.fixture
def start_worker(launch, redis, tmp_path):
    write_gate(tmp_path)
    (tmp_path / "impatient.py").write_text(IMPATIENT_APP)

    def start(url, processes=2, app="impatient", **settings):
        settings = {"GATE_POLICY": "policy.toml", "GATE_CALIBRATION": "calibration.json"} | settings
        settings |= {"GATE_BROKER": redis.url, "GATE_DB": url}
        options = f"-A {app} worker -c {processes} -l INFO --without-mingle --without-gossip"
        return launch([sys.executable, "-m", "celery", *options.split()], settings)

    return start


def is_drained(redis):
    with redis.client() as client:
        return not client.exists(QUEUE, "unacked")


def test_an_iterator_of_records_is_sent_as_its_records(redis):
    with celery_app(redis.url) as app:
        submit(app, iter(invoices(3)))
    with redis.client() as client:
        assert json.loads(client.rpop(QUEUE))["headers"]["argsrepr"] == "(3 records)"


@pytest.mark.parametrize(
    ("scheme", "package", "tls"),
    [("redis", "gate", False), ("rediss", "gate", True), ("memory", "kombu", False)],
)
def test_only_redis_gets_the_mended_transport_and_it_keeps_tls(scheme, package, tls):
    register(app := Celery(set_as_current=False), lambda: None)
    # Nothing connects: a connection is made on first use.
    app.conf.broker_url = f"{scheme}://127.0.0.1/0"
    worker_init.send(type("Worker", (), {"app": app})())
    connection = app.connection_for_read()
    assert (connection.get_transport_cls().__module__.split(".")[0], bool(connection.ssl)) == (package, tls)


def test_the_task_can_be_registered_in_a_users_own_app(tmp_path):
    with Recorder(router(), tmp_path / "gate.db") as recorder:
        task = register(Celery(broker="memory://", set_as_current=False), lambda: recorder, name="mine")
        assert (task.name, task.acks_late, task.reject_on_worker_lost) == ("mine", True, True)
        routed = task.apply([[invoice(1), json.dumps(invoice(2, sure=False)), 5, {"id": "x"}]]).get()
        assert [(item["id"], item["route"]) for item in routed] == [
            ("inv-1", "auto_accept"),
            ("inv-2", "review"),
        ]
        assert len(list_dead_letters(recorder.store)) == 2


@pytest.mark.slow
def test_a_worker_with_a_broken_policy_stops_at_once_and_says_why(start_worker, tmp_path):
    assert (
        start_worker(str(tmp_path / "gate.db"), app="gate.worker.fleet", GATE_POLICY="absent.toml").wait(60)
        != 0
    )
    assert "absent.toml: No such file" in (tmp_path / "log").read_text()


@pytest.mark.slow
def test_four_processes_decide_each_document_once_and_log_no_values(
    gate, redis, send, start_worker, tmp_path
):
    url, records = shared_postgres().new_database(), invoices(1000)
    send(records[:100])
    send([record for record in records for _ in range(2)], 25)
    send([b"\xff{oops"])
    start_worker(url, 4, app="gate.worker.fleet")
    wait_until(lambda: is_drained(redis))
    assert_each_decided_once(url, records, dead_letters=1)

    mended = write_lines("mended.json", [invoice(1000)])
    gate("dead-letters", "requeue", 1, "--with", mended, "--broker", redis.url, "--db", url)
    with Store(url) as store:
        wait_until(lambda: decided(store) == 1001)
    log = (tmp_path / "log").read_text()
    assert '"event": "decided"' in log
    assert "Harbour" not in log


@pytest.mark.slow
def test_killed_workers_a_broker_crash_and_a_database_crash_lose_nothing(redis, send, start_worker, tmp_path):
    records = invoices(3000)
    portions = in_pages(records, 500)
    with Postgres() as database, Store(url := database.new_database()) as store:

        def send_more_and_see_work_begin():
            before = decided(store)
            send(next(portions), 10)
            wait_until(lambda: decided(store) > before)

        for _ in range(3):
            worker = start_worker(url)
            send_more_and_see_work_begin()
            os.killpg(worker.pid, signal.SIGKILL)
        start_worker(url)
        send_more_and_see_work_begin()
        redis.crash()
        redis.start()
        send_more_and_see_work_begin()
        database.crash()
        send(next(portions), 10)
        wait_until(lambda: "store_unavailable" in (tmp_path / "log").read_text())
        database.start()
        wait_until(lambda: is_drained(redis))
        assert_each_decided_once(url, records)


@pytest.mark.slow
def test_a_message_on_its_way_to_a_worker_that_dies_is_not_lost(redis, send, start_worker):
    url, records = shared_postgres().new_database(), invoices(2)
    send(records[:1])
    with redis.client() as client:
        message = client.rpop(QUEUE)
        worker = start_worker(url, 1)

        def is_taken_by_a_frozen_worker():
            os.killpg(worker.pid, signal.SIGCONT)
            wait_until(lambda: client.info()["blocked_clients"])
            os.killpg(worker.pid, signal.SIGSTOP)
            client.lpush(QUEUE, message)
            time.sleep(0.05)
            return client.rpop(QUEUE) is None

        wait_until(is_taken_by_a_frozen_worker)
    os.killpg(worker.pid, signal.SIGKILL)
    send(records[1:])
    start_worker(url, 1)
    wait_until(lambda: is_drained(redis))
    assert_each_decided_once(url, records)


@pytest.mark.slow
def test_a_message_that_kills_its_process_ends_as_a_dead_letter(redis, send, start_worker, tmp_path):
    url = shared_postgres().new_database()
    write_gate(tmp_path, checks=["tests.worker.checks:signal_at_one_document"])
    send([invoice(3), invoice(4, id="poison"), invoice(5), invoice(2)], 3)
    start_worker(url, 1, GATE_CALIBRATION="", SIGNAL_AT="SIGKILL poison")
    wait_until(lambda: is_drained(redis))
    with Store(url) as store:
        letters = list_dead_letters(store)
    assert sorted(row.document_id for row in stored(url)) == ["inv-2", "inv-3", "inv-5"]
    assert ["came back" in letter.cause for letter in letters] == [True]
