PYTHON ?= python3
PORT ?= 8000
UV := .tools/bin/uv
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

.PHONY: run test check-data lint install

run: install
	$(BIN)/intaglio serve --demo --data demo-data --port $(PORT)

# Everything on SQLite, then the database tests again on PostgreSQL and Redis.
test: install
	$(PYTEST) -m "not data"
	$(BIN)/python -m tests.servers $(PYTEST) -m "not data" tests/apps tests/access

check-data: install
	$(if $(DATA),,$(error Name the folder of reference data: make check-data DATA=<folder>))
	DATA="$(abspath $(DATA))" $(PYTEST) -m data

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(UV)
	$(UV) sync --locked --inexact --quiet --python $(PYTHON)
	$(BIN)/python -m compileall -q intaglio apps config

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv==0.14.0"
