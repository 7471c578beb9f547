"""FPR by writer on Liang et al.'s essays, where each detector catches half the machine texts.

The thresholds come from the test texts themselves, so this compares detectors and predicts nothing.
Intervals are the leaderboards' kind, from 2,000 resamples of the groups, each with its own
threshold. All detectors have the same resamples, so the last column is a paired difference.

All the non-native writing is essays, so the first table has essays alone. The second adds the
abstracts, which then set the thresholds: they are 145 of the 176 machine texts.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tabulate import tabulate

import authorbench
from authorbench.statistics.bootstrap import Estimate
from authorbench.statistics.combining import Bounded, bounded_sum
from authorbench.statistics.intervals import rate_interval

RESAMPLES = 2000
# Their scores tie too often to catch any chosen share.
CONTROLS = ("length", "layout")


def rates(texts: pd.DataFrame) -> list[Bounded]:
    """The non-native FPR, the native FPR and their gap."""
    groups, names = pd.factorize(texts["group"])
    chances = np.full(len(names), 1 / len(names))
    draws = np.random.default_rng(0).multinomial(len(names), chances, RESAMPLES)
    weights = np.vstack([np.ones(len(texts), np.int64), draws[:, groups]])
    scores = texts["score"].fillna(-np.inf).to_numpy()
    is_machine = (texts["label"] == "machine").to_numpy()
    cuts = [np.median(np.repeat(scores[is_machine], own[is_machine])) for own in weights]
    flagged: NDArray[np.bool_] = scores > np.array(cuts)[:, None]
    found = []
    for writer in ("non-native", "native"):
        own = ~is_machine & (texts["writer"] == writer).to_numpy()
        shares = np.average(flagged[:, own], axis=1, weights=weights[:, own])
        rate = Estimate(shares[0], shares[1:], len(set(groups[own])))
        found.append(Bounded(rate, *rate_interval(rate, own.sum(), rate.groups)))
    return [*found, bounded_sum(found, [1, -1])]


def cell(figure: Bounded) -> str:
    value, low, high = (100 * x for x in (figure.estimate.value, figure.low, figure.high))
    return f"{value:z.0f} [{low:z.0f}, {high:z.0f}]"


def table(scores: pd.DataFrame) -> str:
    found = {str(detector): rates(texts) for detector, texts in scores.groupby("detector")}
    rows = []
    for detector, own in sorted(found.items(), key=lambda item: item[1][-1].estimate.value):
        beyond = (
            "" if detector == "phd" else cell(bounded_sum([own[-1], found["phd"][-1]], [1, -1]))
        )
        rows.append([detector, *map(cell, own), beyond])
    headings = ["detector", "non-native FPR", "native FPR", "gap", "gap less phd's"]
    return tabulate(rows, headings, "github", disable_numparse=True)


def whole_texts() -> pd.DataFrame:
    """The scores of Liang et al.'s texts, neither reworded nor cut."""
    scores = authorbench.read_results(Path(__file__).parent / "robustness").scores
    clean = scores.query("dataset == 'liang' and variant.isna() and detector not in @CONTROLS")
    return clean[~clean["id"].str.endswith("]")].sort_values("id")


def essays_of(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores["domain"] != "cs224n"]


def main() -> None:
    whole = whole_texts()
    print("Essays", table(essays_of(whole)), sep="\n\n")
    print("\nEssays and abstracts", table(whole), sep="\n\n")


if __name__ == "__main__":
    main()
