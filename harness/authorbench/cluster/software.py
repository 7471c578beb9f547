"""Holds workers to this process's software, which is what the cache and the manifest record."""

import sys
from functools import cache

from authorbench.cache.edition import edition
from authorbench.cache.fingerprints import library_versions
from authorbench.errors import InputError


@cache
def software() -> dict[str, str]:
    python = "{}.{}".format(*sys.version_info)
    return {"Python": python, **library_versions(), "authorbench": f"with source {edition()[:8]}"}


def require_same(worker: str, theirs: dict[str, str]) -> None:
    for name, ours in software().items():
        if theirs.get(name) != ours:
            raise InputError(
                f"The worker {worker} has {name} {theirs.get(name)}, and this process has {name} "
                f"{ours}, so their scores may differ. Start both in the same environment."
            )
