"""Matches what a folder holds with what earlier folders brought, or else tells it apart."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from authorbench.merging.likeness import advice, differences, is_same_suite
from authorbench.merging.manifests import (
    Manifest,
)
from authorbench.merging.namesakes import describe_alike, have_same_scores, name_for
from authorbench.merging.sections import Section
from authorbench.plugins.registry import Registry
from authorbench.plugins.specs import parse_spec
from authorbench.progress import log

_NOT_INSTALLED = "the suite is not installed"


@dataclass
class Holdings:
    """`manifest` is up to date in all but what the sections and the `runs` hold."""

    registry: Registry
    manifest: Manifest = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    runs: list[Manifest] = field(default_factory=list)


class Arrival:
    """Finds the names that a folder's suites, datasets and detectors will have in the pool."""

    def __init__(self, pool: Holdings, manifest: Manifest) -> None:
        self.datasets: Manifest = dict(pool.manifest["datasets"])
        self._pool, self._manifest = pool, manifest
        self._placed: list[Section] = []
        self._unproven: set[tuple[str, str]] = set()

    def placed(self, sections: list[Section]) -> list[Section]:
        """A section that joins one of the pool's has that one's suite and dataset."""
        unmatched = list(self._pool.sections)
        for section in sections:
            same = (s for s in unmatched if is_same_suite(s, section))
            if match := next((s for s in same if not self._obstacles(s, section)), None):
                unmatched.remove(match)
                plans = [plan | {"suite": match.suite} for plan in section.plans]
                renamed = replace(section, plans=plans).on_datasets(match.dataset, match.fit_on)
                self._placed.append(renamed)
            else:
                self._placed.append(self._apart(section))
        return self._placed

    def detector_names(self, placed: list[Section], runs: list[Manifest]) -> dict[str, str]:
        known, names = self._pool.manifest["detectors"], dict[str, str]()
        for name, declared in self._manifest["detectors"].items():

            def is_same(other: str, name: str = name, declared: Manifest = declared) -> bool:
                if other in names.values() or _reading(known[other]) != _reading(declared):
                    return False
                ours, threshold = self._pool.sections, declared["threshold"]
                if (same := have_same_scores(ours, other, placed, name, threshold)) is not None:
                    return same
                digests = known[other].get("identity"), declared.get("identity")
                if all(digests):
                    return bool(digests[0] == digests[1])
                self._unproven.add((other, name))
                return other == name

            folder = next(run["folder"] for run in runs if name in run["detectors"])
            names[name] = name_for(name, folder, [*known, *names.values()], is_same)
        return names

    def remarks(self, section: Section, names: Mapping[str, str]) -> Iterator[str]:
        """On the detectors that were told apart, and those that only their names join."""
        ours, theirs = self._pool.manifest, self._manifest
        for name in section.detectors:
            own, revisions = names[name], _other_revisions(ours, theirs, name)
            if own != name and name in theirs["failed"] and name not in ours["failed"]:
                yield f"{own} failed, and the {name} of another folder did not."
            elif own != name and name in ours["detectors"]:
                yield (
                    f"{own} is not the {name} of another folder: their scores, thresholds, code or "
                    f"models differ.{revisions}"
                )
        unproven = [n for n in section.detectors if (names[n], n) in self._unproven]
        if unproven:
            revisions = "".join(dict.fromkeys(_other_revisions(ours, theirs, n) for n in unproven))
            yield (
                "Taken by name alone for those of other leaderboards, with no scores in common and "
                f"no digest of their code: {', '.join(names[n] for n in unproven)}.{revisions}"
            )

    def _obstacles(self, other: Section, section: Section) -> list[str]:
        if found := differences(other, section):
            return found
        # Suites share a dataset's rows of the scores table, which has one value for a column.
        added = {*section.slice_by} - {*other.slice_by}
        for kin in self._pool.sections:
            is_rival = kin.dataset == other.dataset and added & {*kin.slice_by}
            if is_rival and not describe_alike(kin, kin.dataset, section, section.dataset):
                return ["the test texts differ in a column of --by"]
        name = parse_spec(other.suite).name
        return [] if self._pool.registry.has("suite", name) else [_NOT_INSTALLED]

    def _apart(self, section: Section) -> Section:
        tested = self._dataset_name(section, section.dataset)
        is_own = section.fit_on == section.dataset
        fit_on = tested if is_own else self._dataset_name(section, section.fit_on)
        renamed = section.on_datasets(tested, fit_on)
        rivals = (s for s in self._pool.sections if is_same_suite(s, section))
        for rival in (s for s in rivals if self._seem_alike(s, section)):
            if obstacles := self._obstacles(rival, section):
                note = self._why_apart(section, rival, obstacles)
                log.warning("%s", note)
                return renamed.noting([note])
        return renamed

    def _why_apart(self, section: Section, rival: Section, obstacles: list[str]) -> str:
        own, other = self._run_of(section), self._run_of(rival)
        has_same_rows = self._has_same_rows(rival.dataset, section.dataset)
        remedy = advice(other["command"], own["command"], ["--data"] * has_same_rows)
        return (
            f"{section.suite} from {own['folder']} is not ranked with that on {rival.dataset} from "
            f"{other['folder']}: {'; '.join(obstacles)}. "
            + ("Give its --plugin." if obstacles == [_NOT_INSTALLED] else remedy)
        )

    def _run_of(self, section: Section) -> Manifest:
        return self._pool.runs[section.runs[0]]

    def _seem_alike(self, other: Section, section: Section) -> bool:
        """Whether a user could have expected them on one leaderboard."""
        names = {s.dataset.partition(":")[0] for s in (other, section)}
        return len(names) == 1 or self._has_same_rows(other.dataset, section.dataset)

    def _has_same_rows(self, ours: str, theirs: str) -> bool:
        return bool(self.datasets[ours]["sha256"] == self._manifest["datasets"][theirs]["sha256"])

    def _dataset_name(self, section: Section, name: str) -> str:
        others = [*self._pool.sections, *self._placed]

        def is_same(other: str) -> bool:
            users = [s for s in others if other in (s.dataset, s.fit_on)]
            is_taken = any((s.suite, s.dataset) == (section.suite, other) for s in users)
            return (
                self._has_same_rows(other, name)
                and not (is_taken and name == section.dataset)
                and all(
                    s.seed == section.seed and describe_alike(s, other, section, name)
                    for s in users
                )
            )

        alike = (other for other in sorted(self.datasets, key=name.__ne__) if is_same(other))
        folder = self._run_of(section)["folder"]
        found = next(alike, None) or name_for(name, folder, self.datasets, is_same)
        self.datasets.setdefault(found, self._manifest["datasets"][name])
        return found


def _reading(declared: Manifest) -> list[object]:
    """What a suite is told of a detector, beside its scores."""
    return [declared["threshold"], declared["score_is_minus"]]


def _other_revisions(ours: Manifest, theirs: Manifest, name: str) -> str:
    """An early manifest does not say which of its models are whose."""
    a, b = (m["detectors"].get(name, {}).get("models", m["models"]) for m in (ours, theirs))
    return "".join(
        f" {model} is at revision {at[:12]} here, and at {a[model][:12]} there."
        for model, at in b.items()
        if a.get(model, at) != at
    )
