"""The part of `gate status` that comes from audits."""

from typing import TYPE_CHECKING

from gate.cli.common import say, say_table

if TYPE_CHECKING:
    from gate.service.oversight.health import CellHealth, Health


def say_alerts(health: "Health") -> None:
    for alert in health.alerts:
        say(f"ALERT {alert.stratum}: {alert.message}")


def say_automation(health: "Health") -> None:
    rows = [[part.stratum, *_row(cell)] for part in health.strata for cell in part.cells]
    if rows:
        say()
        headers = ["stratum", "cell", "state", "next step", "audits", "wrong of cleared", "budget"]
        say_table("Automation", headers, rows, text_columns=4)
    for advice in health.advice:
        say(advice)


def _row(cell: "CellHealth") -> list[str]:
    from gate.model.reasons import percent

    progress, error = cell.progress, cell.error
    return [
        cell.name,
        cell.state.replace("_", " "),
        progress.describe(),
        f"{progress.audits:,}" + (f" of {progress.audits_needed:,}" if progress.audits_needed else ""),
        f"{error.errors:,} of {error.audited:,}" if error.audited else "-",
        percent(error.budget or 0),
    ]
