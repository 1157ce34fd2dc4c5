PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
# A folder of real data for benchmarks and extra checks; the tests pass without it.
DATA ?=
PYTEST := $(BIN)/pytest -q -n 2 --dist loadfile $(if $(DATA),--data=$(DATA))

.PHONY: setup demo test test-slow lint lock

setup: $(READY)

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python $(BIN)/python \
		--requirement requirements.lock --editable .
	touch $@

demo: $(READY)
	$(BIN)/nightcast demo

test: $(READY)
	$(PYTEST) -m "not slow"

test-slow: $(READY)
	$(PYTEST) -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	$(BIN)/uv pip compile --quiet --system-certs --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock
