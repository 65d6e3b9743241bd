"""Find one slip that would account for a sum's whole difference. Each search is one pass over the rows."""

from collections.abc import Iterator
from decimal import Decimal

from gate.checks.totals.amounts import Amount, Amounts
from gate.checks.totals.printed import PrintedAmounts
from gate.model.totals import Cause, CauseKind, Totals, TotalsSpec


def likely_cause(
    spec: TotalsSpec, totals: Totals, lines: list[Amount], amounts: Amounts, printed: PrintedAmounts | None
) -> Cause | None:
    assert totals.difference is not None
    gap, lines_total = totals.difference, totals.terms[0].amount
    if totals.sum_matches_total:
        suspect = amounts.subtotal if totals.lines_match_subtotal is False else None
        return _misreading([(suspect, lines_total)], gap=lines_total - suspect.value) if suspect else None
    # A subtotal that agrees with one side of the sum clears that side.
    rows = [] if totals.lines_match_subtotal else lines
    others = not totals.subtotal_matches_total
    if amounts.subtotal and not others:
        # The total may be rounded, and the subtotal then gives the exact gap.
        exact = amounts.subtotal.value - lines_total
        gap = exact if exact and abs(exact - gap) <= max(spec.tolerance, spec.cash_rounding or 0) else gap
    if others and amounts.tax and not totals.tax_included and gap == -amounts.tax.value:
        return Cause(kind="tax_not_added", field=amounts.stated.field)
    surplus = [row for row in rows if row.value == -gap]
    if len(surplus) > 1 and (printed is None or printed.lines_with(gap) < len(surplus)):
        return Cause(kind="doubled_row", field=spec.table, row=surplus[1].row, amount=surplus[1].value)
    suspects = [(row, row.value + gap) for row in rows]
    if others:
        suspects.extend(_other_suspects(totals, amounts, gap))
    misreading = _misreading(suspects, gap=gap)
    dropped = Cause(kind="dropped_row", field=spec.table, amount=gap)
    falls_short = bool(rows) and (gap < 0) == (lines_total < 0)
    # Where the text prints every amount as it was given, an amount left over explains more than a slip.
    if printed and not (misreading and not all(amount.read.found for amount, _ in suspects)):
        if rows and printed.has_spare_rows(gap) and (falls_short or not others):
            return dropped
        if others and printed.has_spare(gap):
            return Cause(kind="dropped_amount", amount=abs(gap))
        if others and printed.has_spare(amounts.stated.value - gap):
            return Cause(kind="other_total", field=amounts.stated.field, amount=amounts.stated.value - gap)
    if misreading:
        return misreading
    if others and printed and amounts.stated.value == lines_total and printed.lines_with(lines_total - gap):
        return Cause(kind="other_total", field=amounts.stated.field, amount=lines_total - gap)
    if surplus:
        return Cause(kind="extra_row", field=spec.table, row=surplus[-1].row, amount=surplus[-1].value)
    return dropped if falls_short and printed is None else None


def _other_suspects(totals: Totals, amounts: Amounts, gap: Decimal) -> Iterator[tuple[Amount, Decimal]]:
    """Each amount beside the lines, with the value that it would need for the sum to hold."""
    yield amounts.stated, amounts.stated.value - gap
    for amount in filter(None, (None if totals.tax_included else amounts.tax, *amounts.added)):
        yield amount, amount.value + gap
    growth = gap if totals.terms[0].amount < 0 else -gap
    for amount in amounts.subtracted:
        if (size := abs(amount.value) + growth) > 0:
            yield amount, size.copy_sign(amount.value)


def _misreading(suspects: list[tuple[Amount, Decimal]], *, gap: Decimal) -> Cause | None:
    # Swapping digits or shifting the mark changes a number by a multiple of nine units of its last digit.
    by_nines = int(_digits(gap) or 0) % 9 == 0
    fits = [
        (amount, kind)
        for amount, needed in suspects
        if (kind := _slip(amount.value, needed, by_nines=by_nines))
    ]
    fits = [(amount, kind) for amount, kind in fits if not amount.read.found] or fits
    if len(fits) == 1:
        ((amount, kind),) = fits
        return Cause(kind=kind, field=amount.field, row=amount.row)
    kinds = {kind for _, kind in fits}
    return Cause(kind=kinds.pop()) if len(kinds) == 1 else None


def _slip(given: Decimal, needed: Decimal, *, by_nines: bool) -> CauseKind | None:
    if given == -needed:
        return "wrong_sign"
    if not by_nines or given * needed <= 0:
        return None
    if _digits(given).strip("0") == _digits(needed).strip("0"):
        return "shifted_decimal"
    # Adding zero times the other gives both the same number of decimals.
    first, second = _digits(given + 0 * needed), _digits(needed + 0 * given)
    width = max(len(first), len(second))
    first, second = first.zfill(width), second.zfill(width)
    at = next(position for position in range(width) if first[position] != second[position])
    return "swapped_digits" if first[:at] + first[at : at + 2][::-1] + first[at + 2 :] == second else None


def _digits(number: Decimal) -> str:
    return f"{abs(number):f}".replace(".", "")
