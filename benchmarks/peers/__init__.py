"""Airlock beside HOL Guard, Prismor and StackOne Defender: hook time, and verdicts on the same texts.

python -m benchmarks.peers DATA [--folds DIR] [--limit N] [--runs N]
"""
