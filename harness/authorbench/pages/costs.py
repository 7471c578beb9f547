"""What each detector cost, as a column of a leaderboard."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from authorbench.reports.cells import BLANK, Cell, Table

COST_LEGEND = (
    "A cost is the time that the detector takes on its own, with its models loaded, on the machine "
    "that first scored the texts. It is a mean over all the texts of its run."
)
_UNITS = (("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3))


def with_costs(table: Table, detectors: Sequence[str], costs: Mapping[str, Any]) -> Table:
    cells = [_cell(costs.get(detector, {})) for detector in detectors]
    if all(cell.value == BLANK for cell in cells):
        return table
    # Beside the headline, since the far end of a wide table is scrolled out of view.
    headline, *others = table.columns.items()
    return replace(table, columns=dict([headline, ("Cost per text", cells), *others]))


def _cell(cost: Mapping[str, Any]) -> Cell:
    text, fit = cost.get("seconds_per_text"), cost.get("fit_seconds")
    detail = "" if fit is None else f"(fit {_duration(fit)})"
    return Cell(BLANK) if text is None else Cell(_duration(text), detail, number=text)


def _duration(seconds: float) -> str:
    """To two digits, which is as well as a timing repeats."""
    if seconds < 1e-5:
        return "<0.01\u00a0ms"
    unit, size = next((each for each in _UNITS if seconds >= each[1]), _UNITS[-1])
    return f"{float(f'{seconds / size:.2g}'):g}\u00a0{unit}"
