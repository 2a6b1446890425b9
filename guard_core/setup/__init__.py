"""Installing Airlock into a host, and proving that it works there."""

from __future__ import annotations

from pathlib import Path


def bundled_folder(name: str) -> Path:
    """A host's plugin files, in a checkout or in a wheel."""
    return Path(__file__).resolve().parent / "bundled" / name
