"""The figures of papers.md that are of fewer texts than any row of a leaderboard."""

from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

import authorbench

MATCHED = " [length matched]"


def scores_of(folder: str) -> pd.DataFrame:
    return authorbench.read_results(Path(__file__).parent / folder).scores


def auroc(texts: pd.DataFrame) -> str:
    return f"{roc_auc_score(texts['label'] == 'machine', texts['score']):.3f}"


def long_enough() -> None:
    """The same texts whole and cut, so that the change owes nothing to abstention."""
    scores = scores_of("length")
    for detector in ("phd", "mle"):
        own = scores[scores["detector"] == detector].set_index("id")
        cut = own[own.index.str.endswith(MATCHED) & (own["status"] == "ok")]
        whole = own.loc[cut.index.str.removesuffix(MATCHED)]
        print(f"{detector} on {len(cut)} texts: AUROC {auroc(whole)} whole, {auroc(cut)} matched")


def essays() -> None:
    """On essays alone, and with the threshold that catches half of all the machine texts."""
    scores = scores_of("robustness").query("dataset == 'liang' and variant.isna()")
    for detector in ("phd", "log-rank"):
        own = scores[(scores["detector"] == detector) & ~scores["id"].str.endswith("]")]
        threshold = own.query("label == 'machine'")["score"].median()
        alone = own[own["domain"] != "cs224n"]
        caught = alone.query("label == 'machine'")["score"] > threshold
        print(f"{detector} on essays: AUROC {auroc(alone)}, {caught.sum()} of {len(caught)} caught")


if __name__ == "__main__":
    long_enough()
    essays()
