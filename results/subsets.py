"""The figures of papers.md that are of fewer texts than any row of a leaderboard."""

from pathlib import Path

import pandas as pd
from equal_tpr import essays_of, whole_texts
from sklearn.metrics import roc_auc_score

import authorbench

MATCHED = " [length matched]"


def auroc(texts: pd.DataFrame) -> str:
    return f"{roc_auc_score(texts['label'] == 'machine', texts['score']):.3f}"


def long_enough() -> None:
    """The same texts whole and cut, so that the change owes nothing to abstention."""
    scores = authorbench.read_results(Path(__file__).parent / "length").scores
    for detector in ("phd", "mle"):
        own = scores[scores["detector"] == detector].set_index("id")
        cut = own[own.index.str.endswith(MATCHED) & (own["status"] == "ok")]
        whole = own.loc[cut.index.str.removesuffix(MATCHED)]
        print(f"{detector} on {len(cut)} texts: AUROC {auroc(whole)} whole, {auroc(cut)} matched")


def essays() -> None:
    """On essays alone, and with the threshold that catches half of all the machine texts."""
    scores = whole_texts()
    for detector in ("phd", "log-rank"):
        own = scores[scores["detector"] == detector]
        threshold = own.query("label == 'machine'")["score"].median()
        alone = essays_of(own)
        caught = alone.query("label == 'machine'")["score"] > threshold
        print(f"{detector} on essays: AUROC {auroc(alone)}, {caught.sum()} of {len(caught)} caught")


if __name__ == "__main__":
    long_enough()
    essays()
