"""One line of `airlock doctor`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    state: str  # ok, absent (optional, or not installed yet) or broken
    detail: str
    fix: str = ""
