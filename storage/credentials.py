"""Keeping the passwords in service addresses out of everything that people read."""

import os
import re
from urllib.parse import unquote, urlsplit

_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_SECRET_OPTION = re.compile(r"(?i)\b(password|pwd|token)=[^&;\s'\"]+")


def redact(text: str) -> str:
    return _SECRET_OPTION.sub(r"\1=***", _USER_INFO.sub("", text))


def take_login(variable: str) -> tuple[str, str] | None:
    """Remove the user and password from the web address in an environment variable, and return them.

    Clients quote their address in errors and logs, so it must not hold a secret.
    """
    address = urlsplit(os.environ.get(variable, ""))
    if address.scheme not in ("http", "https") or address.username is None:
        return None
    os.environ[variable] = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
    return unquote(address.username), unquote(address.password or "")
