"""Errors whose message is written for the user, who sees it without a traceback."""


class NightcastError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class DataError(NightcastError, ValueError):
    """The data cannot be read or cannot be forecast."""


class SettingsError(NightcastError, ValueError):
    """A setting is outside its legal range."""


class DivergenceError(NightcastError):
    """Training produced non-finite weights."""


class ModelFileError(NightcastError):
    """A saved model is missing, damaged or from a later release."""


class LaterModelError(ModelFileError):
    """A saved model is sound, but from a later release."""
