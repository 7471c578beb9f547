"""What the plots show is what the leaderboards say, or what the evaluated texts' scores give."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_curve

import authorbench
from authorbench.lookups import board_costs
from authorbench.plots import charts
from planted import biased, corpus, essays, rewritten, sound
from samples import REPOSITORY, figure, paired


def charts_of(results, kind=None, suite=None):
    found = charts(results.metrics, results.scores, results.plans, results.manifest)
    return [c for c in found if kind in (None, c.kind) and suite in (None, c.suite)]


def series_of(chart, name, kind):
    [one] = [s for p in chart.panels for s in p.series if (s.name, s.kind) == (name, kind)]
    return one


def panel_of(chart, name):
    [panel] = [panel for panel in chart.panels if panel.name == name]
    return panel


def bounded(results, suite, detector, metric, slices):
    own = replace(results, metrics=results.metrics[results.metrics.suite == suite])
    rows = [figure(own, detector, metric, name) for name in slices]
    return np.array([[row.value, row.low, row.high] for row in rows]).T


def clean_fits(results, detector):
    scores = results.scores
    is_clean = scores.variant.isna() & ~scores.id.str.contains("matched") & (scores.split == "test")
    fits = results.manifest["plans"][0]["fits"][detector]
    return [scores[is_clean & (scores.detector == detector) & (scores.fit == f)] for f in fits]


def test_each_suite_gets_the_plots_that_it_has_the_data_for(results):
    found = [(chart.suite, chart.kind) for chart in charts_of(results) if "sweep" not in chart.kind]
    assert [each for each in found if each[1] != "cost"] == [
        *(("detection", "roc"), ("detection", "scores"), *[("paraphrase", "strength")] * 2),
        *(("bias", "bias"), ("multilingual", "languages"), ("transfer", "balanced_accuracy")),
        *(("transfer", "auroc"), ("attribution", "confusion")),
    ]
    stored = authorbench.read_results(Path(__file__).parents[1] / "fixtures" / "results-v1")
    assert "roc" in [chart.kind for chart in charts_of(stored)]


@pytest.mark.parametrize("detector", ["biased", "patchy", "Seeded"])
def test_roc_is_scikit_learns_with_abstentions_never_flagged(results, detector):
    [chart] = charts_of(results, "roc")
    curve, each = series_of(chart, detector, "steps"), []
    for rows in clean_fits(results, detector):
        fpr, tpr, cuts = roc_curve(
            rows.label == "machine", rows.score.fillna(-99), drop_intermediate=False
        )
        each.append([tpr[(fpr <= x + 1e-9) & (cuts > -99)].max() for x in curve.x])
    np.testing.assert_allclose(curve.y, np.mean(each, 0))
    assert curve.x[-1] == pytest.approx(rows.score[rows.label == "human"].notna().mean())
    if detector == "Seeded":
        band = series_of(chart, detector, "band")
        np.testing.assert_allclose([band.low, band.high], np.sort(each, 0))

    [key] = [key for panel in chart.panels for key in panel.legend if key.label == detector]
    assert key.value == f"{bounded(results, 'detection', detector, 'auroc', ['all'])[0, 0]:.3f}"
    fpr, tpr = (bounded(results, "detection", detector, m, ["all"]) for m in ("fpr@5", "tpr@5"))
    marks = [s for s in chart.panels[0].series if (s.name, s.kind) == (detector, "points")]
    drawn = [np.ravel([mark.x, mark.y, mark.low, mark.high]).tolist() for mark in marks]
    assert drawn == ([[fpr[0, 0], *tpr[:, 0]]] if fpr[0, 0] else [])


def test_histograms_hold_the_scored_share_of_each_class(results):
    [chart] = charts_of(results, "scores")
    panel, [rows] = panel_of(chart, "patchy"), clean_fits(results, "patchy")
    for series in panel.series[:2]:
        scores = rows.score[rows.label == series.name]
        assert sum(series.y) == pytest.approx(scores.notna().mean())
        assert series.y[1:-1] == pytest.approx(
            np.histogram(scores, series.x)[0][1:-1] / len(scores)
        )
    metrics = results.metrics.query("suite == 'detection' and detector == 'patchy'")
    assert panel.series[2].x[0] == metrics[metrics.metric == "tpr@5"].threshold.iloc[0]
    assert f"{rows.score.notna().mean():.0%} scored" in panel.title


def test_languages_show_each_class_s_percentiles(results):
    panel = panel_of(*charts_of(results, "languages"), "biased")
    [rows] = clean_fits(results, "biased")
    for series in panel.series[:2]:
        groups = rows[rows.label == series.name].groupby("language").score
        expected = [groups.quantile(q)[panel.y.names] for q in (0.05, 0.5, 0.95)]
        np.testing.assert_allclose([series.low, series.x, series.high], expected)


def test_strengths_stand_in_the_order_of_their_numbers(results):
    for chart, order in zip(charts_of(results, "strength"), (0, 60), strict=True):
        assert chart.panels[0].x.names == ["none", "20", "40", "100"]
        names = ["(original)", *(f"dipper-lex{lex}-order{order}" for lex in (20, 40, 100))]
        line, slices = series_of(chart, "fragile:alpha=1", "line"), [f"variant={n}" for n in names]
        expected = bounded(results, "paraphrase", "fragile:alpha=1", "tpr@5", slices)
        np.testing.assert_array_equal([line.y, line.low, line.high], expected)
        assert line.y[0] > line.y[-1]


def test_variants_of_no_known_order_are_not_joined_by_a_line():
    data = corpus(100)
    machine = data[data.label == "machine"]
    made = [rewritten(machine, name, lambda t, n=n: n + t) for name, n in (("a", "x"), ("b", "M"))]
    results = authorbench.run(sound, pd.concat([data, *made]), "paraphrase")
    [chart] = [chart for chart in charts_of(results) if chart.kind != "cost"]
    [panel], slices = chart.panels, ["variant=(original)", "variant=a", "variant=b"]
    expected = [bounded(results, "paraphrase", d, "tpr@5", slices)[0] for d in panel.y.names]
    np.testing.assert_array_equal(panel.cells.values, expected)


def test_attacks_go_by_how_much_they_change_and_show_the_fpr_that_they_move(results):
    metrics = results.metrics[results.metrics.suite == "paraphrase"]
    changed = metrics[(metrics.metric == "tpr@5") & metrics.slice.str.contains("dipper")]
    shares = {name: 0.9 - 0.1 * place for place, name in enumerate(changed.slice.unique())}
    metrics = pd.concat(
        [metrics, changed.assign(metric="changed", value=changed.slice.map(shares))]
    )
    [chart] = charts_of(replace(results, metrics=metrics), "strength")
    labels = [f"{name[8:]} ({share:.0%})" for name, share in reversed(shares.items())]
    assert chart.panels[0].x.names[1:] == labels

    moved = metrics.value.mask(
        (metrics.metric == "fpr@5") & (metrics.slice == changed.slice.iloc[0]), 0.7
    )
    attacked = replace(results, metrics=metrics.assign(value=moved))
    assert not charts_of(attacked, "strength")
    assert set(panel_of(*charts_of(attacked, "variants"), "FPR").cells.values[:, -1]) == {0.7}


def test_each_group_s_fpr_stands_beside_the_tpr(results):
    [chart] = charts_of(results, "bias")
    row = [name.rstrip("*") for name in chart.panels[0].y.names].index("biased")
    for panel, within in zip(chart.panels, ("writer=", "length=matched;writer=", ""), strict=True):
        for s in (s for s in panel.series if s.kind == "points"):
            place = ("fpr@5", [within + s.name]) if within else ("tpr@5", ["all"])
            expected = bounded(results, "bias", "biased", *place).ravel().tolist()
            assert ([s.x[row], s.low[row], s.high[row]], round(s.y[row])) == (expected, row)
    assert "layout*" in chart.panels[0].y.names
    assert [chart.kind for chart in charts_of(results, suite="bias")] == ["bias"]


def test_of_many_groups_the_worst_treated_is_kept_and_a_missing_tpr_is_said():
    data = essays([f"w{i}" for i in range(10)], marked="w7").query("label == 'human'")
    [chart] = charts_of(authorbench.run(biased, data, "bias", fit_on=corpus(400)[600:]), "bias")
    assert len(chart.legend) == 6
    assert "w7" in [key.label for key in chart.legend]
    assert "no machine texts" in chart.caption


@pytest.mark.parametrize("metric", ["auroc", "balanced_accuracy"])
def test_the_transfer_matrix_has_sources_down_and_targets_across(results, metric):
    [chart] = charts_of(results, metric)
    panel = panel_of(chart, "Seeded")
    for source, values in zip(panel.y.names, panel.cells.values, strict=True):
        slices = [f"fit_domain={source};domain={target}" for target in panel.x.names]
        assert values.tolist() == bounded(results, "transfer", "Seeded", metric, slices)[0].tolist()
    assert ("biased" in [panel.name for panel in chart.panels]) == (metric != "auroc")


def test_confusion_is_scikit_learns_over_the_seeds(results):
    panel = panel_of(*charts_of(results, "confusion"), "Seeded")
    rows = results.scores.query("detector == 'Seeded' and split == 'test'")
    rows = rows[rows.fit.isin(results.manifest["plans"][-1]["fits"]["Seeded"])]
    assert panel.x.names == [*sorted(rows.author.unique()), "(none)"]
    said = rows.predicted.fillna("(none)")
    expected = confusion_matrix(rows.author, said, labels=panel.x.names, normalize="true")
    np.testing.assert_allclose(panel.cells.values, expected[:-1])


def test_cost_leaves_out_and_names_a_detector_that_was_not_timed(results):
    costs = {"biased": 0.002, "patchy": 0.5, "Seeded": None}
    costs = {name: {"seconds_per_text": each, "fit_seconds": None} for name, each in costs.items()}
    timed = replace(results, manifest=results.manifest | {"costs": costs})
    [chart] = charts_of(timed, "cost", "multilingual")
    points = {s.name: [*s.x, *s.y, *s.low, *s.high] for s in chart.panels[0].series}
    assert points == {
        name: [time, *bounded(results, "multilingual", name, "mean_auroc", ["all"]).ravel()]
        for name, time in (("biased", 2), ("patchy", 500))
    }
    assert "Seeded" in chart.caption
    older = {key: value for key, value in results.manifest.items() if key != "costs"}
    assert not charts_of(replace(results, manifest=older), "cost")


def test_detectors_that_cost_and_score_alike_each_get_a_row():
    results = authorbench.read_results(REPOSITORY / "results" / "robustness")
    [chart] = charts_of(results, "cost", "detection")
    figures, times = chart.panels
    board = results.leaderboard().query("suite == 'detection'")
    costs = board_costs(results.manifest, "detection", "gptid-reddit")
    for row, (own, point, time) in enumerate(
        zip(board.itertuples(), figures.series, times.series, strict=True)
    ):
        assert own.detector.startswith(figures.y.names[row].removesuffix("..."))
        assert [*point.y, *time.y] == [row, row]
        assert [*point.x, *point.low, *point.high] == [own.auroc, own.auroc_low, own.auroc_high]
        assert list(time.x) == [1000 * costs[own.detector]["seconds_per_text"]]


def test_a_sweep_is_in_the_order_of_its_values(results):
    line = series_of(*charts_of(results, "sweep-alpha", "detection"), "fragile", "line")
    assert line.x == [0.25, 0.5, 1]
    each = [bounded(results, "detection", f"fragile:alpha={x:g}", "auroc", ["all"]) for x in line.x]
    np.testing.assert_array_equal([line.y, line.low, line.high], np.hstack(each))


def test_features_are_the_test_texts_stored_places_by_author(models):
    spec = f"roberta:model={models.roberta},epochs=1"
    results = authorbench.run(spec, paired(40, 8))
    [[panel]] = [chart.panels for chart in charts_of(results, "features")]
    rows = results.scores[(results.scores.detector == spec) & (results.scores.split == "test")]
    drawn = {(s.name, x, y) for s in panel.series for x, y in zip(s.x, s.y, strict=True)}
    assert drawn == set(rows[["author", "component:1", "component:2"]].itertuples(index=False))
    assert panel.title == "roberta:..."


def test_a_detector_looks_the_same_throughout_and_like_no_other(results):
    names = results.manifest["detectors"].keys() - {"majority"}
    every = [s for chart in charts_of(results) for p in chart.panels for s in p.series]
    looks = {(series.name, series.look) for series in every if series.name in names}
    assert len(looks) == len(dict(looks)) == len({(k.colour, k.dashes) for _, k in looks}) == 8
    greys = {name for name, look in looks if look.colour[1:3] == look.colour[3:5]}
    assert greys == {"length", "layout"}
