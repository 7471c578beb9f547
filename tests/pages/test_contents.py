import re
import shlex
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

import authorbench
from crowds import LONG, crowded
from samples import REPOSITORY, paired


class Page(HTMLParser):
    """`tables` are rows of cells of text, and `tags` names with their attributes."""

    def __init__(self, source):
        super().__init__()
        self.tables, self.tags, self.text, self._cell = [], [], "", False
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append(dict(attributes).get("data-words", ""))
            self._cell = "data-words" not in dict(attributes)

    def handle_endtag(self, tag):
        self._cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self._cell:
            self.tables[-1][-1][-1] += data


def rows_of(table):
    return [dict(zip(table[0], map(str.strip, row), strict=True)) for row in table[1:]]


def test_the_page_shows_each_figure_rank_and_cost_beside_its_detector():
    results = crowded()
    overview, detection, *_ = Page(results.render("html")).tables
    board = results.leaderboard().query("suite == 'detection'")
    assert len(overview) - 1 == len(board) == 17
    for row, figure in zip(rows_of(detection), board[:-1].itertuples(), strict=False):
        assert row["Detector"].removesuffix(" (control)") == figure.detector
        interval = f"[{figure.auroc_low:.3f}, {figure.auroc_high:.3f}]"
        assert row["AUROC"] == f"{figure.auroc:.3f} {interval}"
        is_shared = (board["rank"] == figure.rank).sum() > 1
        assert row["Rank"] == "=" * int(is_shared) + str(figure.rank)
        assert "Humans scored" not in row
    assert "Humans scored 100 [" in results.render("html").partition("For all")[2].split("\n")[0]
    costs = {row["Detector"]: " ".join(row["Cost per text"].split()) for row in rows_of(detection)}
    assert [costs[f"detector-{number}"] for number in range(8)] == [
        *("2 ms (fit 1.1 h)", "11 ms", "900 ms", "1.5 s", "20 s", "2.2 min", "<0.01 ms", "-")
    ]


@pytest.mark.parametrize("rate", ["tpr", "fpr"])
def test_a_gap_is_never_summarised_without_how_many_are_flagged(rate, monkeypatch):
    monkeypatch.setenv("AUTHORBENCH_PLOTS", "off")
    results = authorbench.read_results(REPOSITORY / "results" / "robustness")
    bias = results.leaderboard().query("suite == 'bias'").set_index("detector")[f"{rate}@5"]
    heading = f"{rate.upper()} at 5%"
    assert results.overview().set_index("detector")[f"bias: {heading}"].to_dict() == bias.to_dict()
    source = results.render("html")
    shown = {row["Detector"]: row[f"bias: {heading}"] for row in rows_of(Page(source).tables[0])}
    assert shown["phd"].startswith(f"{100 * bias['phd']:.1f} [")
    card = source.partition('<b class="line">bias</b>')[2].partition("</a>")[0]
    assert f"{heading}: <b>{100 * bias.iloc[0]:.1f}</b>" in card


def test_the_multilingual_detectors_short_names_tell_their_model():
    results = authorbench.read_results(REPOSITORY / "results" / "robustness")
    assert "phd-stable:...xlm-roberta-base is phd-stable:model=" in results.render()


def test_a_bar_lies_where_its_interval_does():
    source = crowded().render("html").partition('id="board-1"')[2].partition("</table>")[0]
    bars = re.findall(r'left:([\d.]+)%;right:([\d.]+)%"></i><i style="left:([\d.]+)%', source)
    board = crowded().leaderboard().query("suite == 'detection'").dropna(subset="auroc")
    start, end = board.auroc_low.min(), board.auroc_high.max()
    for (left, right, dot), row in zip(bars, board.itertuples(), strict=True):
        shares = float(left), float(dot), 100 - float(right)
        wanted = row.auroc_low, row.auroc, row.auroc_high
        assert [start + x / 100 * (end - start) for x in shares] == pytest.approx(wanted, abs=1e-3)


def test_every_link_stays_on_the_page_and_a_mark_leads_to_its_own_warning():
    source = crowded().render("html")
    page = Page(source)
    ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    links = [attributes for tag, attributes in page.tags if tag == "a"]
    assert len(ids) == len(set(ids))
    assert {link["href"] for link in links} <= {f"#{each}" for each in ids}
    warnings = dict(re.findall(r'<li id="(warning-\d+)".*?>(.*?)</li>', source))
    marks = {(link["href"][1:], link["title"]) for link in links if "title" in link}
    assert len(marks) > 4
    assert all(note in Page(warnings[target]).text for target, note in marks)
    assert "not proof that a person cheated" in page.text


def test_names_are_shown_as_text():
    name = '<script>alert("x")</script>:<b>=\'&amp;\x1b\u202e'
    results = crowded()
    metrics = results.metrics.replace({"detector": {LONG: name}, "note": {"": "<img src=x>"}})
    manifest = results.manifest | {"command": shlex.join(["authorbench", "run", "-d", name])}
    page = Page(replace(results, metrics=metrics, manifest=manifest).render("html"))
    assert [tag for tag, _ in page.tags if tag in ("script", "img")] == ["script"]
    assert name[:-2] + "\\x1b\\u202e" in [row["Detector"] for row in rows_of(page.tables[1])]
    assert not re.search("[\x1b\u202e]", page.text)


def test_the_command_on_the_page_gives_the_same_figures(cli, write, commas_plugin):
    paired().to_csv("Ann's --pairs.csv")
    detectors = [f"-dcommas:threshold=0.0{digit}" for digit in range(4)]
    words = "--plugin", commas_plugin.name, "--data", "Ann's --pairs.csv", "--limit", 20
    done = cli("run", *detectors, *words, "--seed", 3, "--out", "first", "--format", "html")
    assert done.out.isascii()
    assert Page(done.out).text == Page(Path("first/report.html").read_text("utf-8")).text
    command = Page(re.search(r"<pre.*</pre>", done.out, re.DOTALL)[0]).text
    assert command.strip() in Path("first/leaderboard.md").read_text("utf-8")
    assert command.count("\\\n") > 1
    assert cli(*shlex.split(command.replace("\\\n", ""))[1:], "--out", "second").code == 0
    assert Path("first/metrics.csv").read_bytes() == Path("second/metrics.csv").read_bytes()


def test_a_report_names_no_folder_of_this_machine_and_no_secret(write, tmp_path, monkeypatch):
    monkeypatch.delenv("AUTHORBENCH_PLOTS")
    source = """
        import authorbench

        @authorbench.detector("count")
        def count(texts, model: str, api_key: str = ""):
            return [text.count("," if "/first/" in model else "e") for text in texts]
    """
    home = tmp_path / "PRIVATE, Ann's files"
    plugin = write(home / "count.py", source)
    paired().to_csv(home / "pairs.csv")
    specs = [f"count:model={home}/{each}/best,api_key=PRIVATE" for each in ("first", "second")]
    specs += [r"count:model=C:\Users\PRIVATE\windows", "count:model=~/PRIVATE/mine/"]
    results = authorbench.run(specs, home / "pairs.csv", plugins=plugin, out="out")
    files = [
        Path("out/report.html"),
        Path("out/leaderboard.md"),
        *Path("out/plots").glob("*.[sj]*"),
    ]
    assert len(files) > 3
    for file in files:
        assert not re.search(f"PRIVATE|{tmp_path.name}", file.read_text("utf-8")), file
    rows = rows_of(Page(files[0].read_text("utf-8")).tables[0])
    assert rows[0]["AUROC"].startswith(f"{results.leaderboard().auroc[0]:.3f}")
    assert rows[0]["Detector"] == "count:model=.../first/best,api_key=***"
    assert len({row["Detector"] for row in rows}) == 6
    assert "--data .../pairs.csv" in files[1].read_text("utf-8")


def test_the_first_format_of_folder_gives_a_page_without_costs(cli):
    page = Page(
        cli("leaderboard", REPOSITORY / "tests/fixtures/results-v1", "--format", "html").out
    )
    assert rows_of(page.tables[0])[0]["Detector"] == "commas:threshold=0.03"
    assert "Cost per text" not in page.text


def test_a_card_names_the_leader_with_its_warning_and_a_control_only_if_it_stands_alone():
    def card(firsts):
        metrics = crowded().metrics.copy()
        own = (metrics.suite == "detection") & (metrics.slice == "all") & metrics["rank"].notna()
        metrics.loc[own, "rank"] = 3
        for place, name in enumerate(firsts):
            row = own & (metrics.detector == name)
            metrics.loc[row, ["rank", "value", "note"]] = [1, 2 - place / 2, f"Mind {name}."]
        source = replace(crowded(), metrics=metrics).render("html")
        return " ".join(
            Page(re.search(r'<a class="card".*?</a>', source, re.DOTALL)[0]).text.split()
        )

    assert re.search(
        r"1\.500 .* detector-1 and 1 more .*Mind detector-1", card(["length", "detector-1"])
    )
    assert re.search(r"2\.000 .* lengthcontrol Mind length", card(["length"]))
    assert "No detector is ranked" in card([])
