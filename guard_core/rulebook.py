"""How a rule describes itself. Each boundary lists its rules in its `catalog.py`; no hook loads those."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class RuleInfo:
    """A permanent id, a sentence on the harm, and examples for the rule reference."""

    id: str
    harm: str
    hits: tuple[str, ...] = ()
    near_misses: tuple[str, ...] = ()
