"""Adds one folder after another to a pool of sections, joining those that are the same test."""

from authorbench.merging.arrivals import Arrival, Holdings
from authorbench.merging.manifests import (
    combined,
    renamed_run,
    run_key,
    runs_of,
    with_detectors,
    without_detector,
)
from authorbench.merging.reruns import has_errors, reruns_of, without_failure
from authorbench.merging.sections import Section, joined, sections_of
from authorbench.results import Results


class Pool(Holdings):
    def add(self, results: Results, folder: str) -> None:
        runs = dict(enumerate(runs_of(results.manifest, folder), len(self.runs)))
        is_new = bool({*map(run_key, runs.values())} - {*map(run_key, self.runs)})
        self.runs += runs.values()
        sections = list(sections_of(results, runs))
        if not self.sections:
            self.manifest, self.sections = results.manifest, sections
            return
        arrival = Arrival(self, results.manifest)
        placed = arrival.placed(sections)
        for name in self.manifest["failed"] if is_new else ():
            if reruns := reruns_of(name, placed, results.manifest["failed"]):
                self._drop_failure(name, reruns)
        names = arrival.detector_names(placed, list(runs.values()))
        for place, run in runs.items():
            self.runs[place] = renamed_run(run, names)
        placed = [s.with_detectors(names).noting(arrival.remarks(s, names)) for s in placed]
        theirs = with_detectors(results.manifest, names) | {"datasets": arrival.datasets}
        self.manifest = combined(self.manifest, theirs)
        boards = {(s.suite, s.dataset): s for s in self.sections}
        for section in placed:
            if other := boards.get((section.suite, section.dataset)):
                section = joined(other, section, self.manifest["suites"][other.suite]["controls"])
            boards[section.suite, section.dataset] = section
        self.sections = list(boards.values())

    def _drop_failure(self, name: str, reruns: list[Section]) -> None:
        self.sections = [without_failure(section, name, reruns) for section in self.sections]
        left = [section for section in self.sections if name in section.detectors]
        if not any(has_errors(section, name) for section in left):
            failed = [other for other in self.manifest["failed"] if other != name]
            self.manifest = self.manifest | {"failed": failed}
        if not left:
            self.manifest = without_detector(self.manifest, name)
            kept = {other: other for other in self.manifest["detectors"]}
            self.runs = [
                renamed_run(run, kept) if any(place in s.runs for s in self.sections) else run
                for place, run in enumerate(self.runs)
            ]
