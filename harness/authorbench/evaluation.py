"""From scores to metrics, with neither texts nor models."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from authorbench.errors import InputError
from authorbench.lookups import plan_numbers
from authorbench.outcomes import OUTCOME_COLUMNS, SEEN
from authorbench.plugins.registry import Registry
from authorbench.progress import log
from authorbench.results import METRIC_COLUMNS, Results, read_results
from authorbench.suites.arithmetic import pooled
from authorbench.suites.bulk import pooled_tables
from authorbench.suites.loading import load_suite
from authorbench.suites.members import Members, rows_at
from authorbench.suites.plans import Evidence, Figure
from authorbench.suites.standings import noted, ranked


def evaluate(folder: str | Path, *, plugins: Iterable[str | Path] = ()) -> Results:
    """The results of a folder, with the metrics computed afresh from its scores."""
    stored = read_results(folder)
    manifest, registry = stored.manifest, Registry(plugins)
    suites = {name: load_suite(name, registry, manifest["seed"]) for name in manifest["suites"]}
    return replace(stored, metrics=compute_metrics(stored.scores, stored.plans, manifest, suites))


def compute_metrics(
    scores: pd.DataFrame,
    plans: pd.DataFrame,
    manifest: Mapping[str, Any],
    suites: Mapping[str, Any],
) -> pd.DataFrame:
    evaluations = (Evaluation(scores, plans, manifest, *pair) for pair in plan_numbers(manifest))
    tables = [each.metrics(suites[each.suite]) for each in evaluations]
    return pd.concat([t for t in tables if len(t)] or tables, ignore_index=True)


@dataclass(frozen=True)
class _Scored:
    """A plan's evidence, in which each of a detector's fits is a detector of its own.

    `detector_of` names the detector of each. `lacking` are the detectors that have none.
    """

    evidence: Evidence | None
    detector_of: dict[str, str]
    notes: dict[str, str]
    lacking: set[str]


@dataclass(frozen=True)
class Evaluation:
    """One suite's plans on one dataset."""

    scores: pd.DataFrame
    plans: pd.DataFrame
    manifest: Mapping[str, Any]
    suite: str
    dataset: str

    def figures(self, suite: Any, keep_estimates: bool = False) -> list[Figure]:
        """Pooled over seeds and ranked. Resamples take room, so are dropped unless asked for."""
        return self._figures(suite, self._scored_plans(), keep_estimates)

    def metrics(self, suite: Any) -> pd.DataFrame:
        """Its rows of the metrics table: the figures, then any that the suite gives in bulk."""
        kept = list(self._scored_plans()) if hasattr(suite, "tabulate") else []
        figures = self._figures(suite, kept or self._scored_plans(), keep_estimates=False)
        for figure in figures:
            if (
                (figure.slice, figure.metric) == ("all", suite.headline)
                and figure.note
                and figure.n
            ):
                log.warning("%s on %s: %s", figure.detector, self.dataset, figure.note)
        tables = [pd.DataFrame(map(vars, figures), columns=METRIC_COLUMNS)]
        for each in kept:
            if each.evidence:
                tables += pooled_tables(suite.tabulate(each.evidence), each.detector_of)
        table = pd.concat(tables, ignore_index=True).assign(suite=self.suite, dataset=self.dataset)
        if kept and len(twice := table[table.duplicated(["detector", "slice", "metric"])]):
            raise self._repetition(twice["slice"].iloc[0], twice["metric"].iloc[0])
        return table.astype({"rank": "Int64"})

    def _figures(self, suite: Any, plans: Iterable[_Scored], keep_estimates: bool) -> list[Figure]:
        keep_estimates = keep_estimates or hasattr(suite, "summarise")
        figures: list[Figure] = []
        detector_of, notes, lacking = dict[str, str](), dict[str, str](), set[str]()
        for each in plans:
            detector_of |= each.detector_of
            notes |= each.notes
            lacking |= each.lacking
            figures += (
                figure
                if keep_estimates or figure.metric == suite.headline or "\0" in figure.detector
                else replace(figure, estimate=None)
                for figure in (suite.evaluate(each.evidence) if each.evidence else ())
            )
        if figures and hasattr(suite, "summarise"):
            # A mean over only some of the plans could not be set beside the other detectors'.
            whole = [f for f in figures if detector_of.get(f.detector) not in lacking]
            figures += suite.summarise(whole)
        figures = list(noted(self._pooled(figures, detector_of), notes, suite.headline))
        is_loss = self.manifest["suites"][self.suite]["lower_is_better"]
        return ranked(figures, suite.headline, is_loss)

    def _scored_plans(self) -> Iterator[_Scored]:
        fits = self.scores.groupby(["detector", "fit"]).indices
        for number in plan_numbers(self.manifest).get((self.suite, self.dataset), []):
            yield self._evidence(number, self.manifest["plans"][number], fits)

    def _evidence(
        self, number: int, plan: Mapping[str, Any], rows_of: Mapping[Any, Any]
    ) -> _Scored:
        members = Members(self.plans[self.plans["plan"] == number], plan["columns"])
        overlap = f"It was trained on {self.dataset}, and may have seen these test texts."
        notes = dict.fromkeys(plan["overlaps"], overlap) | plan["absent"]
        detector_of, evaluated, calibration, fixed, quantities = {}, {}, {}, {}, {}
        for name, fits in plan["fits"].items():
            tables = [rows_at(self.scores, rows_of.get((name, fit), [])) for fit in fits]
            if any((table["status"] == "error").all() for table in tables):
                notes[name] = "The detector failed."
                continue
            declared = self.manifest["detectors"][name]
            for repeat, table in enumerate(tables):
                key = name if len(fits) == 1 else f"{name}\0{repeat}"
                detector_of[key] = name
                evaluated[key], calibration[key] = members.joined(table)
                if declared["threshold"] is not None:
                    fixed[key] = declared["threshold"]
                if declared["score_is_minus"]:
                    quantities[key] = declared["score_is_minus"]
            if seen := (evaluated[key]["status"] == SEEN).sum():
                notes[name] = (
                    f"It was fitted on the groups of {seen:,} test texts, and abstains on those."
                )
        lacking = {*plan["absent"], *plan["fits"]} - {*detector_of.values()}
        if not evaluated:
            return _Scored(None, detector_of, notes, lacking)
        first = next(iter(evaluated.values()))
        texts = first.loc[:, ~first.columns.str.fullmatch(OUTCOME_COLUMNS)]
        # In merged results, each plan keeps those of the run that it came from.
        by, seed = (plan.get(key, self.manifest[key]) for key in ("slice_by", "seed"))
        found = Evidence(plan["name"], texts, evaluated, calibration, fixed, by, seed, quantities)
        return _Scored(found, detector_of, notes, lacking)

    def _repetition(self, name: str, metric: str) -> InputError:
        return InputError(
            f"The suite {self.suite} gave two figures for {metric} on the slice '{name}'. Give "
            "each plan's figures a slice of their own."
        )

    def _pooled(self, figures: Sequence[Figure], detector_of: Mapping[str, str]) -> list[Figure]:
        alike: dict[tuple[str, str, str], list[Figure]] = defaultdict(list)
        for figure in figures:
            name = detector_of.get(figure.detector, figure.detector)
            fits = alike[name, figure.slice, figure.metric]
            if any(fit.detector == figure.detector for fit in fits):
                raise self._repetition(figure.slice, figure.metric)
            fits.append(figure)
        return [
            fits[0] if fits[0].detector == name else replace(pooled(fits), detector=name)
            for (name, _, _), fits in alike.items()
        ]
