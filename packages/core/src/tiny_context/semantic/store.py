"""Where models are kept. They are no part of the cache, since they can't be made again without the network."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tiny_context.model.errors import ToolError
from tiny_context.semantic.catalogue import MODELS, Model

HOW_TO_ADD = (
    "Models need the semantic extra. Run this in the clone of tiny-context: "
    'python3 scripts/with_uv.py tool install --compile-bytecode ".[semantic]"'
)
_LIBRARIES = ("tokenizers", "onnxruntime", "onnx", "safetensors")


@dataclass(frozen=True, kw_only=True)
class ModelStatus:
    name: str
    summary: str
    installed: bool
    usable: bool
    """It is installed, and so is the `semantic` extra."""
    folder: Path
    size_bytes: int
    download_bytes: int


def has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


def models_folder() -> Path:
    if given := os.environ.get("TINY_CONTEXT_MODELS_DIR"):
        return Path(given).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("tiny-context", appauthor=False) / "models"


def folder_of(model: Model) -> Path:
    """It is renamed into place whole, so a model is installed if this exists."""
    return models_folder() / f"{model.name}-{model.embedder.revision[:7]}-{model.reranker.revision[:7]}"


def unfinished_folder_of(model: Model) -> Path:
    return folder_of(model).with_suffix(".part")


def usable_models() -> list[Model]:
    if not find_spec(_LIBRARIES[0]):
        return []
    installed = [model for model in MODELS.values() if os.path.isdir(folder_of(model))]
    return installed if installed and has_extra() else []


def model_named(name: str) -> Model:
    if name.lower() not in MODELS:
        raise ToolError(f"There is no model {name!r:.60}. Use one of: {', '.join(MODELS)}.")
    return MODELS[name.lower()]


def model_statuses() -> list[ModelStatus]:
    return [
        ModelStatus(
            name=model.name,
            summary=model.summary,
            installed=folder_of(model).is_dir(),
            usable=model in usable_models(),
            folder=folder_of(model),
            size_bytes=sum(file.stat().st_size for file in folder_of(model).glob("*")),
            download_bytes=model.download_bytes,
        )
        for model in MODELS.values()
    ]


def remove_model(name: str) -> bool:
    """With any unfinished download. Returns whether there was anything."""
    import shutil

    model = model_named(name)
    folders = [folder for folder in (folder_of(model), unfinished_folder_of(model)) if folder.is_dir()]
    for folder in folders:
        shutil.rmtree(folder)
    return bool(folders)
