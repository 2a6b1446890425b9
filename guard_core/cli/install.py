"""Set Airlock up for a host. Running it again upgrades the host's copy."""

from __future__ import annotations

import argparse
import importlib
from types import ModuleType

from guard_core.errors import InputError

HOSTS = ("claude-code", "openclaw")


def configure(parser: argparse.ArgumentParser) -> None:
    add_host(parser)
    parser.add_argument(
        "--fail-closed", action="store_true", help="with --managed: refuse calls when it fails"
    )
    parser.add_argument(
        "--settings", metavar="FILE", help="with --managed: settings to lock, and allow-lists"
    )


def add_host(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", choices=HOSTS)
    parser.add_argument("--managed", action="store_true", help="for every user of Claude Code; needs root")


def installer(args: argparse.Namespace) -> ModuleType:
    if args.managed and args.host != "claude-code":
        raise InputError("--managed is for claude-code")
    return importlib.import_module(f"guard_core.setup.{args.host.replace('-', '_')}")


def run(args: argparse.Namespace) -> int:
    return int(installer(args).install(args))
