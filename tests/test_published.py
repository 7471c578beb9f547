"""The leaderboards in results/ hold the figures that their scores give."""

import pandas as pd
import pytest

import authorbench
from samples import REPOSITORY


@pytest.mark.parametrize("name", ["robustness", "length", "transfer", "attribution", "attacks"])
def test_a_published_folder_evaluates_to_its_own_figures(name):
    folder = REPOSITORY / "results" / name
    stored, again = authorbench.read_results(folder), authorbench.evaluate(folder)
    assert not stored.failed
    assert "text" not in stored.scores
    pd.testing.assert_frame_equal(again.metrics, stored.metrics, atol=1e-6)
