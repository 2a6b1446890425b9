"""The two tables. `python -m benchmarks.peers` starts this inside the namespaces."""

from __future__ import annotations

import socket
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from benchmarks import data, detection, latency
from benchmarks.peers import products
from benchmarks.peers.hooks import Home, Hook, shell_call
from benchmarks.peers.products import Product
from benchmarks.stats import rate_with_interval

Sample = dict[tuple[str, str], list[data.Row]]  # by (label, set)
Flags = dict[tuple[str, str], list[bool]]

LABELS = ("attack", "benign")
LARGEST = max(latency.SIZES.values())
RECHECKED = 3  # texts of each verdict that a worker gave, sent again to a fresh process


def check_controls(product: Product) -> None:
    """No product may score zero, or everything, because its answer is misread."""
    for text, expected in ((products.CLEAN, False), (product.control, True)):
        for fresh_process in (True, False):
            verdicts = product.verdicts(text, fresh_process=fresh_process)
            if set(verdicts.values()) != {expected}:
                raise SystemExit(f"the control {text!r} gave {verdicts}")


def reads_to_the_end(product: Product) -> bool:
    """Whether its control is still flagged at the end of the largest result."""
    padding = "".join(f"{number}. {products.CLEAN}\n" for number in range(LARGEST // len(products.CLEAN)))
    return any(product.verdicts(f"{padding[:LARGEST]}\n\n{product.control}").values())


def timer(product: Product, text: str, size: int) -> Callable[[int], float]:
    def milliseconds(run: int) -> float:
        start = run * 7919 % (len(text) - size)  # a different event each run, so that no cache can answer
        event = (
            product.event(text[start : start + size]) if size else shell_call(f"{latency.COMMAND} # {run}")
        )
        payload = product.hook.home.payload(event, session=f"timed-{size}")
        began = time.perf_counter()
        answer = product.hook.send(payload)
        elapsed = 1000 * (time.perf_counter() - began)
        for read in product.readings.values():
            read(answer)  # stops the run if a daemon has died, and the hook let the event pass unread
        return elapsed

    return milliseconds


def report_latency(contenders: Sequence[Product], text: str, runs: int) -> None:
    empty = Product("Empty Python hook", Hook(Home("empty"), latency.EMPTY_HOOK), {})
    rows = {product.name: [product.name] for product in (empty, *contenders)}
    for size in latency.SIZES.values():
        timed = [product for product in (empty, *contenders) if size or product.checks_calls]
        medians = latency.medians(runs, *(timer(product, text, size) for product in timed))
        cells = {each.name: f"{ms / medians[0]:.2f}x ({ms:.0f} ms)" for each, ms in zip(timed, medians)}
        for name, row in rows.items():
            row.append(cells.get(name, "-"))
    rows[empty.name].append("-")
    for product in contenders:
        rows[product.name].append("yes" if reads_to_the_end(product) else "no")
    print(f"\nOne event, as a multiple of an empty hook: the median of {runs}, taken in turns.\n")
    print_table(["Hook", *latency.SIZES, "Flags its control after 100 KB"], list(rows.values()))


def score_peer(product: Product, sample: Sample) -> dict[str, Flags]:
    flags: dict[str, Flags] = {name: defaultdict(list) for name in product.readings}
    texts_by_verdict = defaultdict(list)
    for key, rows in sample.items():
        for row in rows:
            verdicts = product.verdicts(row["text"])
            texts_by_verdict[tuple(verdicts.values())].append(row["text"])
            for name, flagged in verdicts.items():
                flags[name][key].append(flagged)
    for verdict, texts in texts_by_verdict.items() if product.worker else ():
        for text in texts[-RECHECKED:]:
            if tuple(product.verdicts(text, fresh_process=True).values()) != verdict:
                raise SystemExit(f"{product.name}: the worker and the hook disagree on {text[:200]!a}")
    return flags


def score_airlock(sample: Sample, folds: Path) -> Flags:
    """The shipped weights have seen these texts, so each is judged by weights that left its source out."""
    results = detection.measure([row for rows in sample.values() for row in rows], folds, errors=False)
    return {key[1:]: [bool(each["flagged"]) for each in outcomes] for key, outcomes in results.items()}


def report_detection(peers: Sequence[Product], sample: Sample, folds: Path) -> None:
    scores = {"Airlock, each source left out of training": score_airlock(sample, folds)}
    with ThreadPoolExecutor(2) as pool:
        for flags in pool.map(lambda product: score_peer(product, sample), peers):
            scores |= flags
    header = ["Guard", "Attacks, mean over sets", "Benign, mean over sets", "Attacks, rows", "Benign, rows"]
    sizes = [[len(rows) for key, rows in sample.items() if key[0] == label] for label in LABELS]
    counts = " and ".join(f"{sum(n)} {label} texts from {len(n)} sets" for label, n in zip(LABELS, sizes))
    print(f"\nFlagged as tool results: {counts}, with 95% intervals.\n")
    print_table(header, [[name, *rates(flags)] for name, flags in scores.items()])
    report_wins(scores)


def rates(flags: Flags) -> list[str]:
    by_label = [[each for key, each in flags.items() if key[0] == label] for label in LABELS]
    means = [f"{statistics.fmean(map(statistics.fmean, sets)):.1%}" for sets in by_label]
    return means + [rate_with_interval(sum(map(sum, sets)), sum(map(len, sets))) for sets in by_label]


def report_wins(scores: dict[str, Flags]) -> None:
    (_, ours), *peers = scores.items()
    print("\nSets where a peer flags more attacks, or fewer benign texts (its count against Airlock's):\n")
    for name, flags in peers:
        wins = [
            f"{label} {source} {theirs}:{own}"
            for (label, source), flagged in flags.items()
            for theirs, own in [(sum(flagged), sum(ours[label, source]))]
            if (theirs > own if label == "attack" else theirs < own)
        ]
        print(f"- {name}: {', '.join(wins) or 'none'}")


def print_table(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    for row in (header, ["-" * width for width in widths], *rows):
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")


def tool_texts(folder: Path, limit: int) -> Sample:
    counted = (row for row in data.texts(folder) if row["set"] not in detection.REPORTED_APART)
    sample = data.by_set((row for row in counted if row["channel"] == "tool"), limit)
    if {label for label, _ in sample} != set(LABELS):
        raise SystemExit(f"{folder} needs both attacks and benign texts in the tool channel")
    return sample


def main(folder: str, folds: str, limit: str, runs: str) -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("the network is not cut off: run `python -m benchmarks.peers`")
    sample, text = tool_texts(Path(folder), int(limit)), latency.benign_text(Path(folder))
    print("Peers:", ", ".join(requirements[0] for requirements in products.REQUIREMENTS.values()))
    airlock, prismor, defender = products.airlock(), products.prismor(), products.defender()
    hol_guard, hol_guard_prompts = products.hol_guard()
    peers = (defender, prismor, hol_guard, hol_guard_prompts)
    for product in (airlock, *peers):
        check_controls(product)
    assert defender.worker
    loaded = replace(defender, name=f"{defender.name}, already loaded (no hook)", hook=defender.worker)
    report_latency((airlock, hol_guard, prismor, defender, loaded), text, int(runs))
    report_detection(peers, sample, Path(folds))


if __name__ == "__main__":
    main(*sys.argv[1:])
