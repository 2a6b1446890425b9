"""Development tools that nearly every README names. An attacker gains nothing by having one installed."""

from __future__ import annotations

EVERYDAY_PACKAGES = frozenset(
    "@biomejs/biome @playwright/test black build coverage eslint flake8 hatch husky isort jest mocha mypy "
    "next nox pip playwright pnpm poetry pre-commit prettier prisma pylint pyright pytest pytest-cov ruff "
    "setuptools tox ts-node tsc tsx turbo twine typescript uv vite vitest webpack wheel wrangler yarn".split()
)
