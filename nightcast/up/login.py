"""The login of the Prefect server that `up` starts. Whoever can call that server can run commands."""

import os
import secrets
from pathlib import Path

_VARIABLE = "PREFECT_API_AUTH_STRING"


def require_login(private_folder: Path) -> Path | None:
    """Unless the user has chosen one, use a random login that lasts over restarts. Returns its file."""
    if os.environ.get(_VARIABLE):
        return None
    file = private_folder / "login"
    file.touch(0o600)
    if not file.read_text().strip():
        file.write_text(f"nightcast:{secrets.token_hex(16)}\n")
    os.environ[_VARIABLE] = file.read_text().strip()
    return file
