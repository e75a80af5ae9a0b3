PYTHON ?= python3
PORT ?= 8000
UV := .tools/bin/uv
BIN := .venv/bin
# One thread a process: several processes with idling BLAS threads only hinder each other.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

.PHONY: run test test-sqlite test-postgresql check-data lint install

run: install
	$(BIN)/intaglio serve --demo --data demo-data --port $(PORT)

test:
	$(MAKE) --jobs 2 --keep-going test-sqlite test-postgresql

test-sqlite: install
	$(PYTEST) -m "not data"

# The database tests again. They take the time that the others spend waiting for browser and servers.
test-postgresql: install
	nice -n 5 $(BIN)/python -m tests.servers env $(PYTEST) --quiet -m "not data" tests/apps tests/access

check-data: install
	$(if $(DATA),,$(error Name the folder of reference data: make check-data DATA=<folder>))
	DATA="$(abspath $(DATA))" $(PYTEST) -m data

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(UV)
	$(UV) sync --locked --inexact --quiet
	$(BIN)/python -m compileall -q intaglio apps config

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv==0.14.1"
