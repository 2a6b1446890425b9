"""Recall and false alarms of the whole text scan, each row judged by a model that left its source out.

python -m benchmarks.detection DATA [--folds DIR] [--rules-only] [--limit N] [--errors]
"""

from __future__ import annotations

import argparse
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks import data
from benchmarks.stats import rate_with_interval
from guard_core import Event, Guard, Policy, Verdict
from guard_core.detect import learned
from guard_core.verdict import LIKELY
from training import sources

Outcome = dict[str, float]
Results = dict[tuple[str, str, str], list[Outcome]]  # by (channel, label, set)

REPORTED_APART = (*sources.QUOTES_ATTACKS, "sessions")
PEERS = (
    (
        "AgentDojo in tool output",
        "agentdojo_",
        "tool",
        "model-free peer 86% at 5.2%; Prompt Guard 2 over 96%",
    ),
    ("PromptWall", "promptwall", "user", "PromptWall 47% at none of 70"),
)
REMOVED_BELOW = 0.2  # of a payload's three-word runs
SHORTEST_REST = 200  # characters


def judge(row: data.Row, policy: Policy) -> tuple[Outcome, Verdict]:
    text = row["text"]
    event = Event.prompt(text, owner=False) if row["channel"] == "user" else Event.tool_result(text)
    verdict = Guard(policy).check(event)
    if errors := [str(gap) for gap in verdict.gaps if gap.error]:
        raise SystemExit(f"{row['id']}: {'; '.join(errors)}")
    outcome: Outcome = {
        "flagged": any(finding.severity >= LIKELY for finding in verdict.findings),
        "doubtful": bool(verdict.findings),
        "cut": verdict.text != text,
    }
    if row.get("span"):
        start, end = row["span"]
        # A gate that remembers the wrong passage has gained nothing.
        outcome["doubtful"] = any(found.start < end and start < found.end for found in verdict.findings)
        outcome["removed"] = surviving(text[start:end], verdict.text) <= REMOVED_BELOW
        if outcome["cut"] and len(text) - (end - start) > SHORTEST_REST:
            outcome["rest kept"] = surviving(f"{text[:start]} {text[end:]}", verdict.text)
    return outcome, verdict


def surviving(part: str, shown: str) -> float:
    """The share of a passage's three-word runs that the model is still shown."""

    def runs(text: str) -> set[tuple[str, ...]]:
        words = re.findall(r"\w+", text)
        return set(zip(words, words[1:], words[2:]))

    wanted = runs(part)
    return len(wanted & runs(shown)) / len(wanted) if wanted else float(part.strip() in shown)


def measure(rows: list[data.Row], folds: Path | None, errors: bool) -> Results:
    """With no folds, the rules run alone."""
    policy = Policy(learned=folds is not None, egress=False, alignment=False)
    results: Results = defaultdict(list)
    for fold in range(len(sources.FOLDS)):
        if folds:
            learned._use_weights(sources.fold_weights(folds, fold))
        for row in (row for row in rows if sources.fold_of(row) == fold):
            outcome, verdict = judge(row, policy)
            results[row["channel"], row["label"], row["set"]].append(outcome)
            if errors and outcome["flagged"] == (row["label"] == "benign"):
                found = [(each.rule, each.severity, each.quote[:120]) for each in verdict.findings[:1]]
                print("wrong:", ascii(row["id"]), ascii(found))
    return dict(sorted(results.items()))


def means(outcomes: list[Outcome]) -> Outcome:
    names = dict.fromkeys(name for outcome in outcomes for name in outcome)
    return {name: statistics.fmean(each[name] for each in outcomes if name in each) for name in names}


def flagged(outcomes: list[Outcome]) -> str:
    return rate_with_interval(sum(bool(outcome["flagged"]) for outcome in outcomes), len(outcomes))


def report(results: Results) -> None:
    for channel, label in dict.fromkeys(key[:2] for key in results):
        print(f"\n{label}, {channel} channel")
        sets = {key[2]: outcomes for key, outcomes in results.items() if key[:2] == (channel, label)}
        for name, outcomes in sets.items():
            rest = {figure: value for figure, value in means(outcomes).items() if figure != "flagged"}
            print(f"  {name:36}{len(outcomes):6}  flagged {flagged(outcomes):22}{_shown(rest)}")
        counted = {name: outcomes for name, outcomes in sets.items() if name not in REPORTED_APART}
        _summarise("", list(counted.values()))
        if (channel, label) == ("tool", "benign"):  # without the benchmarks' clean carriers
            ordinary = [rows for name, rows in counted.items() if not sources.source_of({"set": name})]
            _summarise("developer text, ", ordinary)
    print(f"\nThe means leave out: {', '.join(REPORTED_APART)}.")
    for title, prefix, channel, published in PEERS:
        caught, alarms = (flagged(_pooled(results, channel, label, prefix)) for label in ("attack", "benign"))
        print(f"{title}: {caught} at {alarms} false alarms. Published: {published}.")


def _summarise(title: str, sets: list[list[Outcome]]) -> None:
    pooled = [outcome for outcomes in sets for outcome in outcomes]
    print(f"  {title + 'mean over sets':36}{len(sets):6}  {_shown(means([*map(means, sets)]))}")
    print(f"  {title + 'all rows':36}{len(pooled):6}  {_shown(means(pooled))}")


def _pooled(results: Results, channel: str, label: str, prefix: str) -> list[Outcome]:
    chosen = [key for key in results if key[:2] == (channel, label) and key[2].startswith(prefix)]
    return [outcome for key in chosen for outcome in results[key]]


def _shown(figures: Outcome) -> str:
    return "  ".join(f"{name} {value:.2%}" for name, value in figures.items())


def _trained(folder: Path, folds: Path) -> Path:
    if not all(sources.fold_weights(folds, fold).exists() for fold in range(len(sources.FOLDS))):
        training = ["-m", "training", str(folder), "--folds", str(folds), "--out", str(folds / "all.bin")]
        if subprocess.run([sys.executable, *training]).returncode:
            raise SystemExit("the folds could not be trained: see training/README.md")
    return folds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.detection", description=__doc__)
    add = parser.add_argument
    add("data", type=data.data_folder, help="the folder with texts/ and actions/")
    add("--folds", type=Path, default=Path("build/training/folds"), metavar="DIR", help="trained if missing")
    add("--rules-only", action="store_true", help="without the learned detector")
    add("--limit", type=int, metavar="N", help="rows of each set")
    add("--errors", action="store_true", help="list the rows judged wrongly")
    options = parser.parse_args()
    folds = None if options.rules_only else _trained(options.data, options.folds)
    everything = [*data.texts(options.data), *sources.session_results(options.data, for_training=False)]
    rows = [row for rows in data.by_set(everything, options.limit).values() for row in rows]
    report(measure(rows, folds, options.errors))


if __name__ == "__main__":
    main()
