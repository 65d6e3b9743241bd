"""`gate check`."""

from pathlib import Path
from typing import Annotated

import typer

from gate.cli.common import SOME_REFUSED, AsJson, say, say_json
from gate.cli.inputs import Refusals, TypeName
from gate.errors import InputError

app = typer.Typer()


@app.command()
def check(
    policy: Annotated[Path, typer.Argument(metavar="POLICY", help="The policy, in TOML.")],
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also hold it against true values.")
    ] = None,
    type: TypeName = None,
    as_json: AsJson = False,
) -> None:
    """Look for mistakes in a policy. Errors exit 1; warnings do not."""
    from gate.evaluation.lint import lint_labels, lint_policy
    from gate.formats.reading import read_labels
    from gate.model.policy import Policy
    from gate.values.record import suggestion

    rules, refusals = Policy.load(policy), Refusals()
    if type is not None and type not in rules.types:
        raise InputError(f"--type: the policy has no type '{type}'. {suggestion(type, rules.types)}")
    findings = lint_policy(rules)
    if labels:
        read = read_labels(labels, policy=rules, on_error=refusals)
        findings = (
            lint_labels(rules, (each.model_copy(update={"type": each.type or type}) for each in read))
            + findings
        )
    errors = sum(finding.level == "error" for finding in findings)
    if as_json:
        say_json(
            {"passed": not errors and not refusals.count, "findings": [f.model_dump() for f in findings]}
        )
    else:
        for finding in findings:
            say(f"{finding.level}: {finding.message}")
        say(f"Checked {policy}. Errors: {errors + refusals.count}. Warnings: {len(findings) - errors}.")
    refusals.finish()
    if errors:
        raise typer.Exit(SOME_REFUSED)
