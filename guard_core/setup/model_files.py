"""Brings a classifier's files into the state folder, from the Hugging Face hub or from a folder."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from guard_core.errors import InputError

# Meta's own repositories are gated, and hold no ONNX export.
SHORT_NAMES = {size: f"gravitee-io/Llama-Prompt-Guard-2-{size}-onnx" for size in ("86M", "22M")}

# Quantised exports come last: Prompt Guard 86M loses much recall in that form.
_EXPORTS = ("model.onnx", "onnx/model.onnx", "model.quant.onnx", "onnx/model_quantized.onnx")
_NEEDED = ("config.json", "tokenizer.json")


@dataclass(frozen=True)
class Source:
    """`files` begins with the ONNX file."""

    place: str
    revision: str
    publisher: str
    licence: str
    files: list[str]
    is_local: bool


def find(name: str, revision: str | None) -> Source:
    folder = Path(name).expanduser()
    if name not in SHORT_NAMES and folder.is_dir():
        if revision:
            raise InputError("--revision is for a hub id, and this is a folder")
        return _in_folder(folder.resolve())
    if name not in SHORT_NAMES and (name.count("/") != 1 or name.startswith((".", "/", "~"))):
        raise InputError(f"{name}: not 86M, 22M, a hub id such as owner/model, or a folder")
    return _on_hub(SHORT_NAMES.get(name, name), revision)


def fetch(source: Source, target: Path) -> None:
    for name in source.files:
        if source.is_local:
            (target / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(Path(source.place, name), target / name)
            continue
        import huggingface_hub

        try:  # it draws its own progress bar
            huggingface_hub.hf_hub_download(source.place, name, revision=source.revision, local_dir=target)
        except Exception as error:
            raise _hub_failure(source.place, error) from None


def _in_folder(folder: Path) -> Source:
    names = {path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("onnx/*"))}
    files = _wanted(str(folder), names)
    revision = hashlib.sha256((folder / files[0]).read_bytes()).hexdigest()
    return Source(str(folder), revision, "a local folder", "not stated", files, is_local=True)


def _on_hub(repository: str, revision: str | None) -> Source:
    import huggingface_hub

    try:
        info = huggingface_hub.model_info(repository, revision=revision, timeout=60)
    except Exception as error:  # its HTTP library, and so the classes, differ between versions
        raise _hub_failure(repository, error) from None
    files = _wanted(repository, {each.rfilename for each in info.siblings or ()})
    licence = str((info.card_data and info.card_data.get("license")) or "not stated")
    return Source(repository, str(info.sha), repository.partition("/")[0], licence, files, is_local=False)


def _wanted(place: str, names: Collection[str]) -> list[str]:
    exports = [name for name in _EXPORTS if name in names]
    if not exports:
        raise InputError(f"{place} holds no ONNX export ({' or '.join(_EXPORTS[:2])})")
    if missing := [name for name in _NEEDED if name not in names]:
        raise InputError(f"{place} lacks {' and '.join(missing)}")
    optional = ("tokenizer_config.json", f"{exports[0]}_data", f"{exports[0]}.data")
    return [exports[0], *_NEEDED, *(name for name in optional if name in names)]


def _hub_failure(repository: str, error: Exception) -> InputError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403):
        return InputError(
            f"{repository} is gated, private or unknown (HTTP {status}). Accept its licence on its "
            "Hugging Face page, set HF_TOKEN to a read token of that account, and try again. "
            "Or give a folder that holds it."
        )
    if status == 404:
        return InputError(f"{repository}: the hub has no such model or revision")
    return InputError(
        f"{repository} could not be fetched ({f'HTTP {status}' if status else type(error).__name__})"
    )
