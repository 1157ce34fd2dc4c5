"""One uploaded file and what has been made from it. The server and its worker share only this folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from nncore.errors import NightcastError
from storage.atomic import replacing
from storage.files.inspection import Summary
from storage.files.options import ReadOptions

FORMAT = 1
Stage = Literal["reading", "read", "forecasting", "done"]


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid")

    horizon: int = Field(default=1, description="Days ahead")
    kind: Literal["auto", "price", "flow", "balance"] = "auto"
    country: str | None = Field(default=None, description="For public holidays, such as `GB` or `DE-BY`")


class Upload(BaseModel):
    format: int = FORMAT
    id: str
    name: str
    stage: Stage = "reading"
    error: str | None = Field(default=None, description="Why the stage failed")
    progress: list[str] = []
    options: ReadOptions = ReadOptions()
    choices: Choices = Choices()
    notes: list[str] = Field(default=[], description="How the file was read")
    series_count: int = 0
    series: list[Summary] = Field(default=[], description="The first 100")
    problems: dict[str, str] = {}
    verdict: str | None = None

    @property
    def is_working(self) -> bool:
        return self.stage in ("reading", "forecasting") and self.error is None


@dataclass(frozen=True)
class UploadFolder:
    path: Path

    def source(self, name: str) -> Path:
        # Under its own name, which tells the reader the format and may name the series.
        return self.path / "source" / name

    @property
    def state(self) -> Path:
        return self.path / "upload.json"

    @property
    def forecast(self) -> Path:
        return self.path / "forecast.csv"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def previews(self) -> Path:
        return self.path / "previews.json"

    def read(self) -> Upload:
        upload = Upload.model_validate_json(self.state.read_bytes())
        if upload.format > FORMAT:
            raise NightcastError("This upload was made by a later Nightcast. Upload the file again.")
        return upload

    def write(self, upload: Upload) -> None:
        with replacing(self.state) as temporary:
            temporary.write_text(upload.model_dump_json(), encoding="utf-8")
