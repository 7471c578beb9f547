"""FPR by writer on Liang et al.'s essays, where each detector catches half the machine texts.

The thresholds come from the test texts themselves, so this compares detectors and predicts nothing.
Intervals are of 2,000 resamples of the groups, each with its own threshold. Where they all
flag nobody there is no interval, since resamples cannot show how high that rate could be.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tabulate import tabulate

import authorbench

RESAMPLES = 2000
# Their scores tie too often to catch any chosen share.
CONTROLS = ("length", "layout")


def rates(texts: pd.DataFrame, weights: NDArray[np.int64]) -> NDArray[np.float64]:
    """The non-native FPR, the native FPR and their gap, for each row of the texts' weights."""
    scores = texts["score"].fillna(-np.inf).to_numpy()
    is_machine = (texts["label"] == "machine").to_numpy()
    found = []
    for own in weights:
        flagged = scores > np.median(np.repeat(scores[is_machine], own[is_machine]))
        writers = (
            ~is_machine & (texts["writer"] == w).to_numpy() for w in ("non-native", "native")
        )
        others, natives = (np.average(flagged[w], weights=own[w]) for w in writers)
        found.append([others, natives, others - natives])
    return 100 * np.array(found)


def main() -> None:
    scores = authorbench.read_results(Path(__file__).parent / "robustness").scores
    clean = scores.query("dataset == 'liang' and variant.isna() and detector not in @CONTROLS")
    whole = clean[~clean["id"].str.endswith("]")].sort_values("id")
    rows = []
    for detector, texts in whole.groupby("detector"):
        groups, names = pd.factorize(texts["group"])
        chances = np.full(len(names), 1 / len(names))
        draws = np.random.default_rng(0).multinomial(len(names), chances, RESAMPLES)
        [values] = rates(texts, np.ones((1, len(texts)), np.int64))
        low, high = np.percentile(rates(texts, draws[:, groups]), [2.5, 97.5], axis=0)
        cells = (
            f"{v:.0f} [{a:.0f}, {b:.0f}]" if v or a < b else "0"
            for v, a, b in zip(values, low, high, strict=True)
        )
        rows.append([detector, *cells])
    headings = ["detector", "non-native FPR", "native FPR", "gap"]
    print(tabulate(rows, headings, "github", disable_numparse=True))


if __name__ == "__main__":
    main()
