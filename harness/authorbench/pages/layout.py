"""What the page needs to know of a table: how each column sorts, and where its bars lie."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from authorbench.reports.boards import Board
from authorbench.reports.cells import Cell, Table, as_cell, cell_of, has_value
from authorbench.reports.sheets import CONTROL, Sheet
from authorbench.statistics.metrics import describe_metric

Range = tuple[float, ...]


@dataclass(frozen=True)
class Column:
    """`first` is the order that a first click gives. `ranges` are percentages of the bar's room."""

    heading: str
    kind: str
    cells: Sequence[Cell]
    first: str = "ascending"
    ranges: Sequence[Range] = ()

    @property
    def digits(self) -> int:
        return max(len(cell.detail) for cell in self.cells)


@dataclass(frozen=True)
class Layout:
    title: str
    columns: list[Column]
    controls: list[bool]


@dataclass(frozen=True)
class Lead:
    """The top of a leaderboard, and how many others no test tells from it.

    `beside` are its figures that the headline misleads without, by heading.
    """

    detector: str
    heading: str
    cell: Cell
    sharers: int
    beside: dict[str, Cell]


def lay_out(table: Table, is_main: bool = False) -> Layout:
    """In a main table, headline figures get a bar: the first column of each leaderboard."""
    columns = [_key_column(heading, names) for heading, names in table.keys.items()]
    seen: set[tuple[str, str]] = set()
    for heading, contents in table.columns.items():
        cells = list(map(as_cell, contents))
        boards = {(cell.figure.suite, cell.figure.dataset) for cell in cells if cell.figure}
        ranges = _ranges(cells) if is_main and not boards & seen else []
        seen |= boards
        kind = "ranged" if any(ranges) else "figure"
        columns.append(Column(heading, kind, cells, _best_first(cells), ranges))
    names = table.keys.get("Detector", [""] * len(table.rows))
    return Layout(table.title, columns, [name.endswith(CONTROL) for name in names])


def lead_of(sheet: Sheet, board: Board) -> Lead | None:
    """A control leads only if no detector shares its rank."""
    table = sheet.tables[0]
    names = table.keys["Detector"]
    firsts = [row for row, rank in enumerate(table.keys["Rank"]) if rank == "1"]
    if not firsts:
        return None
    row = min(firsts, key=lambda row: names[row].endswith(CONTROL))
    heading, cells = next(iter(table.columns.items()))
    beside = {
        describe_metric(m).heading: cell_of(board.figure("all", m, board.detectors[row]), False)
        for m in board.leading[1:]
    }
    return Lead(names[row], heading, as_cell(cells[row]), len(firsts) - 1, beside)


def _key_column(heading: str, names: Sequence[str]) -> Column:
    if heading == "Rank" and all(name.isdecimal() for name in names if name):
        shared = {name for name in names if name and names.count(name) > 1}
        cells = [Cell("=" * (n in shared) + n, number=float(n or "nan")) for n in names]
        return Column(heading, "rank", cells)
    return Column(heading, "name" if heading == "Detector" else "words", list(map(Cell, names)))


def _best_first(cells: Sequence[Cell]) -> str:
    placed = sorted((cell.place, cell.number) for cell in cells if cell.place)
    figure = next((cell.figure for cell in cells if cell.figure), None)
    if placed:
        is_loss = placed[0][1] < placed[-1][1]
    else:  # a column with no figures is a cost, or the worst slices
        is_loss = figure is None or describe_metric(figure.metric).better < 0
    return "ascending" if is_loss else "descending"


def _ranges(cells: Sequence[Cell]) -> list[Range]:
    """Each low end, value and high end, on one scale that just holds them all."""
    points = [
        (f.low, f.value, f.high) if has_value(f := cell.figure) else (math.nan,) for cell in cells
    ]
    whole = [each if all(map(math.isfinite, each)) else () for each in points]
    ends = [x for each in whole for x in each]
    start, span = min(ends, default=0), max(ends, default=0) - min(ends, default=0)
    return [tuple(round(100 * (x - start) / span, 1) for x in each if span) for each in whole]
