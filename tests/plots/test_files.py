"""The bytes of the plots: fit for a page and a paper, the same each time, and true to the data."""

import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import authorbench
from authorbench.plots import charts, draw
from authorbench.plots.drawing import plots_of
from authorbench.plots.layout import figure_of
from authorbench.plots.shapes import Chart, Look, Panel, Scale, Series
from planted import corpus, noise
from samples import REPOSITORY

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Glyph")


def tables(results):
    return results.metrics, results.scores, results.plans, results.manifest


def elements(svg, tag):
    return ElementTree.fromstring(svg).findall(f".//{{*}}{tag}")


@pytest.fixture(scope="module")
def plots(results):
    return plots_of({chart.kind: chart for chart in charts(*tables(results))}.values())


def test_plots_can_share_a_page_and_a_folder(plots):
    assert len({plot.name for plot in plots}) == len(plots)
    page = "".join(plot.svg.decode() for plot in plots)
    ids = re.findall(r' id="(.*?)"', page)
    assert len(set(ids)) == len(ids)
    assert set(re.findall(r'href="#(.*?)"', page)) == set(ids)
    assert not re.search(r"<style|<b>|<\?xml|#000|#fff|#1a1a1b", page)
    for plot in plots:
        assert re.fullmatch("[a-z0-9-]+", plot.name)
        assert b"currentColor" in plot.svg
        pdf, svg = (plot.files[f"{plot.name}.{kind}"] for kind in ("pdf", "svg"))
        assert b"/CIDFontType2" in pdf
        assert b"/Type3" not in pdf
        assert [rect.get("fill") for rect in elements(svg, "rect")] == ["#fff"]


def test_odd_names_are_written_as_they_are(plots):
    [confusion] = [plot for plot in plots if "confusion" in plot.name]
    words = {text.text for text in elements(confusion.svg, "text")}
    assert {"$x^2$ <b>", "_hidden", "\u6cb3\u6d41;a=b"} <= words


def test_another_process_draws_the_same_bytes_without_torch_or_a_user_s_settings(write, tmp_path):
    write("matplotlibrc", "text.usetex: True\nlines.linewidth: 9\nsavefig.bbox: tight\n")
    authorbench.run(lambda texts: [*map(noise, texts)], corpus(60), out="results")
    script = """
import pathlib, sys, authorbench
from authorbench.plots import draw
assert "matplotlib" not in sys.modules
r = authorbench.read_results("results")
for name, content in draw(r.metrics, r.scores, r.plans, r.manifest)[0].files.items():
    pathlib.Path(name).write_bytes(content)
assert not {"torch", "matplotlib.pyplot"} & {*sys.modules}
assert sys.modules["matplotlib"].rcParams["lines.linewidth"] == 9
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    before = matplotlib.rcParams.copy()
    files = draw(*tables(authorbench.read_results("results")))[0].files
    assert files == {name: (tmp_path / name).read_bytes() for name in files}
    assert dict.__eq__(before, matplotlib.rcParams)


def test_a_point_is_drawn_where_the_labels_of_its_axes_say():
    point = Series("points", "", Look("#0072b2"), [0.01], [0.6])
    panel = Panel(Scale(0.0005, 1, True, True), Scale(0, 1), [point])
    [plot] = plots_of([Chart("", "", "", [panel])])
    labels, [mark] = (
        {text.text: text for text in elements(plot.svg, "text")},
        elements(plot.svg, "use"),
    )
    x = {label: float(labels[label].get("x")) for label in ("0.1%", "1%", "10%")}
    assert x["10%"] - x["1%"] == pytest.approx(x["1%"] - x["0.1%"], abs=0.2)
    assert float(mark.get("x")) == pytest.approx(x["1%"], abs=0.1)
    assert float(mark.get("y")) == pytest.approx(float(labels["0.6"].get("y")) - 2.5, abs=0.2)
    assert float(labels["0.8"].get("y")) < float(labels["0.6"].get("y"))


def test_no_label_leaves_the_figure_or_covers_another(results, write):
    write(
        "swept.py",
        """
        import authorbench
        from planted import noise

        @authorbench.detector("a-long-name")
        def swept(texts, model: str, size: float):
            return [size * (len(model) / 30 * t.startswith("M") + noise(t)) - 9 for t in texts]
        """,
    )
    models = [f"an-organisation/{'x' * n}-a-model-of-a-long-name" for n in range(6)]
    specs = [f"a-long-name:model={m},size={size}" for m in models for size in (1e-7, 1, 1e9)]
    data = corpus(120, language=["en", "Scottish Gaelic"], domain=["news", "fiction"], writer="ab")
    many = authorbench.run(specs, data, ["detection", "multilingual", "bias"], plugins="swept.py")
    costs = {spec: {"seconds_per_text": 1.3**place / 100} for place, spec in enumerate(specs)}
    many = replace(many, manifest=many.manifest | {"costs": costs})
    published = authorbench.read_results(REPOSITORY / "results" / "robustness")
    for chart in [c for each in (many, results, published) for c in charts(*tables(each))]:
        with matplotlib.rc_context({"text.parse_math": False, "text.hinting": "no_hinting"}):
            figure = figure_of(chart)
            figure.set_dpi(288)
            renderer = FigureCanvasAgg(figure).get_renderer()
            boxes = [(t, t.get_window_extent(renderer).padded(-3)) for t in figure.findobj(Text)]
        for text, box in boxes:
            assert figure.bbox.count_contains(box.corners()) == 4, (chart.kind, text)
            level = [other for own, other in boxes if own is not text and own.get_rotation() != 45]
            assert text.get_rotation() == 45 or not box.count_overlaps(level), (chart.kind, text)
        if chart.kind == "roc":
            labels = [key.label for panel in chart.panels for key in panel.legend]
            assert len(set(labels)) == len(labels)


def test_a_plot_s_size_does_not_grow_with_the_texts(results):
    metrics = results.metrics.query("suite == 'detection' and detector == 'biased'")
    count, rng = 100_000, np.random.default_rng(0)
    texts = pd.DataFrame({"dataset": metrics.dataset.iloc[0], "id": np.arange(count).astype(str)})
    scores = texts.assign(detector="biased", fit="", label=np.resize(["human", "machine"], count))
    scores[["score", "component:1", "component:2"]] = rng.normal(size=(count, 3))
    plans = texts.assign(plan=0, role="evaluate")
    plots = draw(metrics.assign(n=count), scores, plans, results.manifest)
    assert [plot.name.rpartition("-")[2] for plot in plots] == ["roc", "scores", "features"]
    assert max(len(content) for plot in plots for content in plot.files.values()) < 40_000


def test_scores_at_the_ends_of_floating_point_and_of_one_class_are_drawn():
    def scaled(name, factor, offset=0.0, starts="HM"):
        def detector(texts):
            return [offset + factor * np.tanh(noise(t)) if t[0] in starts else None for t in texts]

        return authorbench.detector(name)(detector)

    detectors = [scaled("huge", 1.7e308), scaled("tiny", 1e-320), scaled("close", 1e-15, 1.0)]
    detectors += [scaled("machines", 1, starts="M"), scaled("nobody", 1, starts="")]
    with np.errstate(all="ignore"):
        results = authorbench.run(
            detectors, corpus(80, language=["en", "de"]), "detection", by="language"
        )
    found = [chart for chart in charts(*tables(results)) if chart.kind != "cost"]
    assert [len(chart.panels) for chart in found] == [1, 6, 6]
    assert not re.search(rb"nan|inf", b"".join(plot.svg for plot in plots_of(found, False)))
