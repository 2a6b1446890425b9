"""Runs a layer that keeps a model in memory: in the sidecar for a hook, and otherwise in this process."""

from __future__ import annotations

from time import monotonic

from guard_core.backends.installed import LayerError, in_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from guard_core.context import Context

LAYERS = {"classifier": "promptguard", "presidio": "pii"}  # each module, and the extra that it needs
_WORKING_SHARE = 0.6  # of the wait; the rest is for starting the sidecar and for the answer


def run(layer: str, job: dict[str, Any], context: Context, seconds: float) -> Any:
    """The job carries its own settings: a sidecar does not share the hook's."""
    seconds = min(seconds, context.deadline - monotonic())
    job = {**job, "seconds": seconds * _WORKING_SHARE}
    folder = context.state_dir or ""
    if not in_hook():
        return run_here(layer, job, folder)
    from guard_core.backends.sidecar_client import ask

    request = {"layer": layer, "job": job}
    answer = ask("/internal/layer", request, context.policy.sidecar_port, seconds, folder=folder)
    if "failure" in answer:
        raise LayerError(answer["failure"])
    return answer


def run_here(layer: str, job: dict[str, Any], folder: str) -> Any:
    try:
        module = __import__(f"guard_core.backends.{layer}", fromlist=["run"])
    except ImportError:
        raise LayerError(f"its packages are missing: pip install 'airlock-guard[{LAYERS[layer]}]'") from None
    return module.run(job, folder)
