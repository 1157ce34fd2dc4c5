"""A model is one `.npz`: its arrays, and one JSON document that names them. Nothing in it is executed."""

import json
import zipfile
from dataclasses import fields, is_dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from nncore.baselines import Baseline
from nncore.calendars import Calendar
from nncore.classes import Classes
from nncore.coding import Coding
from nncore.context import Context
from nncore.dataset import Dataset
from nncore.direct import Direct, Links
from nncore.errors import LaterModelError, ModelFileError
from nncore.inputs.recipe import Recipe
from nncore.inputs.starting_net import StartingNet
from nncore.model import Model
from nncore.network import Network
from nncore.panel import Panel
from nncore.predictor import Predictor
from nncore.presets import Design
from nncore.record import Epoch, InputWorth, PartitionScore, Record, Scores, StructureChange, Verification
from nncore.scaling import Scaler
from nncore.settings import Settings

# The inputs' formulas belong to the format: weights mean nothing beside other inputs.
# Earlier versions open as they are: a recipe names its formulas and holds its own starting net.
FORMAT_VERSION = 3
_DOCUMENT = "model.json"
_TYPES = {
    kind.__name__: kind
    for kind in (
        Baseline, Calendar, Classes, Coding, Context, Dataset, Design, Direct, Epoch, InputWorth, Links,
        Model, Network, Panel, PartitionScore, Predictor, Recipe, Record, Scaler, Scores, Settings,
        StartingNet, StructureChange, Verification,
    )
}  # fmt: skip


def save_model(model: Model, path: Path, history: Dataset | None = None) -> None:
    arrays: dict[str, Any] = {}
    document = {
        "format_version": FORMAT_VERSION,
        "model": _encode(model, arrays),
        "history": _encode(history, arrays),
    }
    with path.open("wb") as file:
        np.savez(file, **arrays)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_DOCUMENT, json.dumps(document))


def load_model(path: Path) -> Model:
    model: Model = _load(path, "model")
    return model


def load_history(path: Path) -> Dataset:
    history: Dataset | None = _load(path, "history")
    if history is None:
        raise ModelFileError(f"{path.name} holds a model without its history")
    return history


def _load(path: Path, part: str) -> Any:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            document = json.loads(archive[_DOCUMENT])
            if (version := document["format_version"]) > FORMAT_VERSION:
                raise LaterModelError(f"{path.name} has model format {version}; upgrade Nightcast to open it")
            return _decode(document[part], archive)
    except LaterModelError:
        raise
    except FileNotFoundError as error:
        raise ModelFileError(f"there is no model file {path}") from error
    except Exception as error:  # Damage surfaces as any of a dozen zip, zlib, NumPy and JSON errors.
        raise ModelFileError(f"{path.name} is damaged or is not a Nightcast model") from error


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """Every JSON object has one key, its type, so that no user's text can pass for one."""
    if is_dataclass(value):
        return {
            type(value).__name__: {f.name: _encode(getattr(value, f.name), arrays) for f in fields(value)}
        }
    if isinstance(value, np.ndarray):
        if not np.isfinite(value).all():
            raise ModelFileError("the model has non-finite weights and was not saved")
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, dict):
        return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return {type(value).__name__: [_encode(item, arrays) for item in value]}
    if isinstance(value, date):
        return {"date": value.isoformat()}
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, arrays: Any) -> Any:
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind == "array":
        return arrays[content]
    if kind == "date":
        return date.fromisoformat(content)
    if kind in ("list", "tuple"):
        items = [_decode(item, arrays) for item in content]
        return items if kind == "list" else tuple(items)
    named = {key: _decode(item, arrays) for key, item in content.items()}
    return named if kind == "dict" else _TYPES[kind](**named)
