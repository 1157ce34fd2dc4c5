"""A model file as an MLflow pyfunc model that needs only NumPy, pandas and MLflow."""

import shutil
from importlib.metadata import version
from pathlib import Path

import mlflow.pyfunc
from mlflow.models import Model, ModelSignature
from mlflow.types.schema import ColSpec, Schema

import nncore
from nncore.table import QUANTILE_COLUMNS

LOADER = Path(__file__).with_name("nightcast_model.py")
REQUIREMENTS = ("mlflow", "numpy", "pandas")

# No input schema: a typed one refuses categorical names and integer values, and an untyped one is checked
# cell by cell, which takes twenty times as long as the forecast.
SIGNATURE = ModelSignature(
    outputs=Schema(
        [
            ColSpec("string", "series"),
            ColSpec("datetime", "origin"),
            ColSpec("datetime", "date"),
            ColSpec("long", "step"),
            *(ColSpec("double", name) for name in [*QUANTILE_COLUMNS, "mean", "p_up"]),
        ]
    ),
)


def package_model(model_file: Path, scratch: Path, model_id: str, run_id: str | None) -> Path:
    """Write the model's folder under `scratch`, and return it."""
    # Without __pycache__, where Numba keeps its pickled kernels.
    core = shutil.copytree(
        Path(nncore.__file__).parent, scratch / "nncore", ignore=shutil.ignore_patterns("__pycache__")
    )
    mlflow.pyfunc.save_model(
        str(scratch / "model"),
        loader_module=LOADER.stem,
        data_path=str(model_file),
        code_paths=[str(core), str(LOADER)],
        mlflow_model=Model(run_id=run_id, model_id=model_id, signature=SIGNATURE),
        pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
    )
    return scratch / "model"
