"""The nightly routine as plain functions. The flow wraps them in tasks; replay calls them as they are."""
