"""The totals check. A sum that cannot be made is `not_checkable`, never zero."""

from collections.abc import Iterator, Mapping
from decimal import Decimal, localcontext
from typing import NamedTuple

from gate.checks.provenance import SourceIndex
from gate.checks.totals.amounts import (
    ZERO,
    Amount,
    Amounts,
    MalformedAmountError,
    NotCheckableError,
    amount_of,
    line_amounts,
    require_like_amounts,
    single_amounts,
)
from gate.checks.totals.causes import likely_cause
from gate.checks.totals.printed import PrintedAmounts
from gate.checks.values import ReadValue, read_field
from gate.model.extraction import Extraction
from gate.model.policy import CALCULATED_TOTAL
from gate.model.reasons import Reason, TotalMismatch, TotalNotCheckable
from gate.model.totals import Sum, Term, Totals, TotalsSpec
from gate.values.numerals import EXACT


class _Working(NamedTuple):
    """One way from a starting amount to the total."""

    base: Decimal
    adjustments: list[tuple[str, Decimal]]
    discount: Decimal
    tax_included: bool
    total: Decimal
    matches: bool


def check_totals(
    spec: TotalsSpec, fields: Mapping[str, ReadValue], extraction: Extraction, index: SourceIndex | None
) -> Totals:
    stated, supplied = fields[spec.stated], extraction.fields.get(CALCULATED_TOTAL)
    amounts = None
    with localcontext(EXACT):
        try:
            amounts = single_amounts(spec, fields)
            own_sum = amount_of(read_field(stated.spec, supplied, None), CALCULATED_TOTAL)
            lines = line_amounts(spec.table, spec.column, fields[spec.table])
            totals = _add_up(spec, lines, amounts, own_sum)
        except NotCheckableError as obstacle:
            value = stated.reading.value
            subtotal = amounts.subtotal if amounts else None
            return Totals(
                status="not_checkable",
                why=str(obstacle),
                malformed=isinstance(obstacle, MalformedAmountError),
                stated_total=value if isinstance(value, Decimal) else None,
                subtotal=subtotal.value if subtotal else None,
                subtotal_matches_total=_subtotal_matches_total(spec, amounts) if amounts else None,
            )
        if totals.status == "match":
            return totals
        printed = PrintedAmounts(index, lines, amounts) if index else None
        return totals.model_copy(update={"cause": likely_cause(spec, totals, lines, amounts, printed)})


def totals_reasons(spec: TotalsSpec, totals: Totals) -> Iterator[Reason]:
    if spec.on_mismatch == "review" and totals.status != "match":
        fields = (spec.table, *spec.amounts)
        if totals.why:
            yield TotalNotCheckable(
                field=spec.stated, fields=fields, why=totals.why, malformed=totals.malformed
            )
        else:
            figures = {name: getattr(totals, name) for name in Sum.model_fields}
            yield TotalMismatch(field=spec.stated, fields=fields, **figures)


def _add_up(spec: TotalsSpec, lines: list[Amount], amounts: Amounts, supplied: Amount | None) -> Totals:
    lines_agree = supplied_agrees = None
    if supplied:
        require_like_amounts([supplied], amounts)
    if lines:
        require_like_amounts(lines, amounts)
        working = _work_out(spec, sum([line.value for line in lines], ZERO), amounts)
        first = Term(field=spec.table, amount=working.base, rows=len(lines))
        if supplied:
            # Extractors take the name to mean either the whole sum or the sum of the lines.
            supplied_agrees = _close(spec, supplied.value, working.base) or _reaches(
                spec, working.total, supplied.value
            )
        if amounts.subtotal:
            lines_agree = _is_subtotal(spec, working, amounts, amounts.subtotal.value)
    elif supplied:
        working = _work_out(spec, supplied.value, amounts)
        if not working.matches and _reaches(spec, supplied.value, amounts.stated.value):
            working = _Working(supplied.value, [], ZERO, False, supplied.value, True)
        first = Term(field=CALCULATED_TOTAL, amount=supplied.value)
    else:
        raise NotCheckableError(f"{spec.table} has no rows")
    subtotal_agrees = working.matches if lines_agree else _subtotal_matches_total(spec, amounts)
    subtotal_holds = lines_agree if lines else subtotal_agrees
    matches = working.matches and subtotal_holds is not False and supplied_agrees is not False
    return Totals(
        status="match" if matches else "mismatch",
        stated_total=amounts.stated.value,
        calculated_total=working.total,
        difference=amounts.stated.value - working.total,
        tolerance=spec.tolerance,
        terms=(first, *[Term(field=name, amount=amount) for name, amount in working.adjustments]),
        tax_included=working.tax_included,
        subtotal=amounts.subtotal.value if amounts.subtotal else None,
        supplied_total=supplied.value if supplied else None,
        sum_matches_total=working.matches,
        lines_match_subtotal=lines_agree,
        subtotal_matches_total=subtotal_agrees,
        supplied_matches_sum=supplied_agrees,
    )


def _work_out(spec: TotalsSpec, base: Decimal, amounts: Amounts) -> _Working:
    """Go from `base` to the total, by the reading of the tax that comes nearest to the stated one."""
    stated, tax = amounts.stated.value, amounts.tax
    added = [(amount.field, amount.value) for amount in amounts.added]
    total = sum([value for _, value in added], base)
    # A discount shrinks a credit note as it does an invoice, however its sign was printed.
    against = -(base or total or 1)
    taken = [(amount.field, amount.value.copy_sign(against)) for amount in amounts.subtracted]
    discount = sum([value for _, value in taken], ZERO)
    total += discount
    readings = []
    if tax and spec.tax_included != "always":
        taxed, terms = total + tax.value, [*added, *taken, (tax.field, tax.value)]
        readings.append(_Working(base, terms, discount, False, taxed, _reaches(spec, taxed, stated)))
    if not tax or spec.tax_included != "never":
        readings.append(
            _Working(base, added + taken, discount, bool(tax), total, _reaches(spec, total, stated))
        )
    if len(readings) == 1:
        return readings[0]
    return min(readings, key=lambda working: (not working.matches, abs(stated - working.total)))


def _is_subtotal(spec: TotalsSpec, lines: _Working, amounts: Amounts, subtotal: Decimal) -> bool:
    """A subtotal is printed before or after the discount and, where lines include tax, with or without it."""
    tax = amounts.tax.value if amounts.tax and lines.tax_included else ZERO
    return subtotal == lines.base or any(
        _close(spec, subtotal, lines.base + discount - untaxed)
        for discount in (ZERO, lines.discount)
        for untaxed in (ZERO, tax)
    )


def _subtotal_matches_total(spec: TotalsSpec, amounts: Amounts) -> bool | None:
    if amounts.subtotal is None:
        return None
    subtotal = amounts.subtotal.value
    tax = amounts.tax.value if amounts.tax and spec.tax_included == "always" else None
    return _work_out(spec, subtotal, amounts).matches or (
        tax is not None and _work_out(spec, subtotal + tax, amounts).matches
    )


def _close(spec: TotalsSpec, first: Decimal, second: Decimal) -> bool:
    return abs(first - second) <= spec.tolerance


def _reaches(spec: TotalsSpec, calculated: Decimal, stated: Decimal) -> bool:
    """Whether `stated` is `calculated`, within the tolerance or rounded to the nearest coin."""
    gap, coin = abs(stated - calculated), spec.cash_rounding
    return gap <= spec.tolerance or (coin is not None and 2 * gap <= coin and stated % coin == 0)
