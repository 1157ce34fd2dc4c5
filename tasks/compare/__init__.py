"""The steps of `nightcast compare`."""
