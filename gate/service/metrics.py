"""Prometheus metrics. They are read from the store, so they cover every worker and outlive restarts."""

from collections.abc import Iterator
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from gate.model.stratum import Stratum
from gate.service.oversight.health import Health
from gate.service.status import Status, status_of
from gate.store.database import Store
from gate.store.errors import StoreError

_EVER = datetime(2000, 1, 1, tzinfo=UTC)
_STRATUM = ["type", "extractor", "tags", "retried"]


def metrics_text(store: Store) -> bytes:
    registry = CollectorRegistry()
    registry.register(StoreCollector(store))
    return generate_latest(registry)


class StoreCollector(Collector):
    """Register this in your own registry to serve the metrics from your program."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        try:
            status = status_of(self._store, _EVER)
        except StoreError:
            status = None
        yield GaugeMetricFamily("gate_store_up", "Whether the store answered.", status is not None)
        if status:
            yield from _by_stratum(status)
            yield from _from_audits(status.health)
            yield GaugeMetricFamily("gate_dead_letters", "Refused records.", status.dead_letters)
            yield GaugeMetricFamily("gate_open_retries", "Unanswered retries.", status.retries.documents)


def _by_stratum(status: Status) -> list[Metric]:
    decisions = CounterMetricFamily("gate_decisions", "Decisions by route.", labels=[*_STRATUM, "route"])
    reasons = CounterMetricFamily("gate_reasons", "Decisions by reason.", labels=[*_STRATUM, "code"])
    values = CounterMetricFamily("gate_values", "Gated values.", labels=[*_STRATUM, "field"])
    cleared = CounterMetricFamily("gate_values_cleared", "Values that cleared.", labels=[*_STRATUM, "field"])
    queue = GaugeMetricFamily("gate_queue_documents", "Waiting for review.", labels=_STRATUM)
    age = GaugeMetricFamily("gate_queue_oldest_seconds", "The longest wait for review.", labels=_STRATUM)
    for part in status.strata:
        labels = _labels(part.stratum)
        for route, count in part.routes.items():
            decisions.add_metric([*labels, route], count)
        for code, count in part.reasons.items():
            reasons.add_metric([*labels, code], count)
        for field in part.fields:
            values.add_metric([*labels, field.name], field.values)
            cleared.add_metric([*labels, field.name], field.cleared)
        queue.add_metric(labels, part.queue.documents)
        age.add_metric(labels, part.queue.oldest_age_seconds or 0)
    return [decisions, reasons, values, cleared, queue, age]


def _from_audits(health: Health) -> list[Metric]:
    by_cell = [*_STRATUM, "field", "blank"]
    alerts = GaugeMetricFamily("gate_alert", "1 while it is raised.", labels=[*_STRATUM, "kind", "field"])
    waiting = GaugeMetricFamily("gate_audits_waiting", "Unfinished audits.", labels=_STRATUM)
    audited = CounterMetricFamily("gate_audited_values", "Audited values that had cleared.", labels=by_cell)
    errors = CounterMetricFamily("gate_audited_errors", "Those of them that were wrong.", labels=by_cell)
    suspended = GaugeMetricFamily("gate_cell_suspended", "1 while it is suspended.", labels=by_cell)
    for alert in health.alerts:
        alerts.add_metric([*_labels(alert.stratum), alert.kind, alert.field_name or ""], 1)
    for part in health.strata:
        waiting.add_metric(_labels(part.stratum), part.audits_waiting)
        for cell in part.cells:
            labels = [*_labels(part.stratum), cell.field, str(cell.blank).lower()]
            audited.add_metric(labels, cell.error.audited)
            errors.add_metric(labels, cell.error.errors)
            suspended.add_metric(labels, cell.state == "suspended")
    return [alerts, waiting, audited, errors, suspended]


def _labels(stratum: Stratum) -> list[str]:
    tags = ",".join(f"{name}={value}" for name, value in sorted(stratum.tags.items()))
    return [stratum.type, stratum.extractor, tags, str(stratum.retried).lower()]
