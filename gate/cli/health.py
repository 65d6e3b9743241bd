"""The part of `gate status` that comes from audits."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gate.cli.common import say, say_table

if TYPE_CHECKING:
    from gate.service.oversight.health import AuditedError, Health, StratumHealth
    from gate.service.oversight.progress import Progress


def say_alerts(health: "Health") -> None:
    for alert in health.alerts:
        say(f"ALERT {alert.stratum}: {alert.message}")


def say_automation(health: "Health") -> None:
    rows = [[part.stratum, *row] for part in health.strata for row in _rows(part)]
    if rows:
        say()
        headers = ["stratum", "cell", "state", "next step", "audits", "wrong of cleared", "budget"]
        say_table("Automation", headers, rows, text_columns=4)
    for advice in health.advice:
        say(advice)


def _rows(part: "StratumHealth") -> Iterator[list[str]]:
    for cell in part.cells:
        yield [cell.name, cell.state.replace("_", " "), *_figures(cell.progress, cell.error)]
    if part.documents_progress:
        yield ["(whole documents)", "not certified", *_figures(part.documents_progress, part.documents)]


def _figures(progress: "Progress", error: "AuditedError") -> list[str]:
    from gate.model.reasons import percent

    return [
        progress.describe(),
        f"{progress.audits:,}" + (f" of {progress.audits_needed:,}" if progress.audits_needed else ""),
        f"{error.errors:,} of {error.audited:,}" if error.audited else "-",
        percent(error.budget or 0),
    ]
