"""Our packages `storage` and `tasks` have common names, which files beside a user's script may share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType

_ROOT = Path(__file__).resolve().parent.parent


@contextmanager
def own(package: str) -> Iterator[None]:
    """Inside the block, `package` is Nightcast's. Outside, the name stays the user's if they have it too."""
    ours, found = PathFinder.find_spec(package, [str(_ROOT)]), find_spec(package)
    assert ours
    if found and found.origin and Path(found.origin).resolve().parent == _ROOT / package:
        yield
        return
    theirs = _unloaded(package)
    sys.modules[package] = module_from_spec(ours)
    try:
        yield
    finally:
        _unloaded(package)
        sys.modules.update(theirs)


def _unloaded(package: str) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == package}
