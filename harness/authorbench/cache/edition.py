"""One digest of all the harness's source."""

import hashlib
import time
from pathlib import Path

from authorbench.plugins.hooks import STARTED_NS


def edition() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _sources())).hexdigest()


def was_edited() -> bool:
    """Whether the files may no longer be those that were imported."""
    return any(STARTED_NS < path.stat().st_mtime_ns <= time.time_ns() for path in _sources())


def _sources() -> list[Path]:
    return sorted(Path(__file__).parents[1].rglob("*.py"))
