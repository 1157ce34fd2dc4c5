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

PEERS := .venv-peers
BENCH := $(BIN)/python -m benchmarks $(if $(DATA),--data=$(DATA)) $(OPTIONS)

.PHONY: peers bench bench-quick bench-wide starting-weights starting-net world-calendars

peers: $(PEERS)/ready

# The lock names every package, so nothing pulls in CUDA. pip finds a CPU build of PyTorch where uv does not.
$(PEERS)/ready: benchmarks/peers.lock | $(READY)
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps $$(grep ^torch== $<)
	@if grep -q "^cuda.* = '" $(PEERS)/lib/*/site-packages/torch/version.py; then \
		echo "pip took a CUDA build of PyTorch. Remove $(PEERS) and set PIP_EXTRA_INDEX_URL to PyTorch's CPU index."; \
		exit 1; fi
	$(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python $(PEERS)/bin/python \
		--no-deps --requirement $<
	touch $@

# For example: make bench DATA=path SECTIONS="closes nights" OPTIONS=--development
bench: $(READY) peers
	$(BENCH) $(SECTIONS)

bench-quick: $(READY) peers
	$(BENCH) --quick $(SECTIONS)

starting-weights: $(READY) peers
	$(BIN)/python -m benchmarks.starting_weights $(DATA)

starting-net: $(READY)
	$(BIN)/python -m benchmarks.starting_net

world-calendars: $(READY)
	$(BIN)/python -m benchmarks.world_calendars

# For example: make bench-wide OPTIONS="--series 1,20 --days 252"
bench-wide: $(READY)
	$(BENCH) --out dist/bench-wide.json wide

.PHONY: reproductions

# Rewrites docs/reproductions.md: make reproductions DATA=path
reproductions: $(READY)
	$(BIN)/python -m benchmarks.reproductions $(if $(DATA),--data=$(DATA))
