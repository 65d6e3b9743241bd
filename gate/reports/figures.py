"""Figures as people read them."""

NO_FIGURE = "-"


def percent(share: float | None, decimals: int = 1) -> str:
    """Never round to all or nothing what is not."""
    if share is None:
        return NO_FIGURE
    step = 10.0**-decimals
    shown = min(max(100 * share, step), 100 - step) if 0 < share < 1 else 100 * share
    return f"{shown:.{decimals}f}%"
