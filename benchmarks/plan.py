"""What one benchmark run was asked for, and the outcomes that its sections share."""

from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.contestants import SLOW_PEERS, Outcome, run_peer, run_product
from benchmarks.datasets import Case

YEAR = 252


@dataclass
class Plan:
    scratch: Path
    folder: Path | None = None
    quick: bool = False
    development: bool = False
    smoke: bool = False
    wide_series: tuple[int, ...] = ()
    wide_days: tuple[int, ...] = ()
    _outcomes: dict[tuple[str, str], Outcome] = field(default_factory=dict)

    @property
    def data(self) -> Path:
        if self.folder is None:
            raise FileNotFoundError("This section needs the real data: give its folder as DATA=FOLDER.")
        return self.folder

    def size(self, full: int, smoke: int) -> int:
        return smoke if self.smoke else full

    def peers(self, *names: str) -> list[str]:
        return [name for name in names if not (self.quick and name in SLOW_PEERS)]

    def peer(self, name: str, case: Case, repeats: int = 1) -> Outcome:
        if (name, case.name) not in self._outcomes:
            self._outcomes[name, case.name] = run_peer(name, case, self.size(repeats, 1))
        return self._outcomes[name, case.name]

    def product(self, function: str, case: Case, repeats: int = 1) -> Outcome:
        if (function, case.name) not in self._outcomes:
            self._outcomes[function, case.name] = run_product(function, case, self.size(repeats, 1))
        return self._outcomes[function, case.name]
