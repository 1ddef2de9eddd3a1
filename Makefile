# Every target installs what it needs into .venv first.
PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml setup.py $(wildcard cython_ext/*.* cython_ext/*/*)
# The pictures for `make model` and `make bench`. docs/model.md gives the layout.
DATA ?= ../shared/data
MORE ?= ../more

# Runs an aarch64 Python under emulation, for `make test-arm`.
ARM_PYTHON ?= ../shared/pi/arm-python

.PHONY: sample install test test-system test-arm lint bench model

sample: install
	$(BIN)/edgescene run --sample --duration 10

install: .venv/has-export

test: .venv/has-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2

test-system: .venv/has-dev .venv/has-torch
	$(BIN)/python -m pytest -m system

test-arm:
	tests/on-arm.sh $(ARM_PYTHON)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks --data $(DATA) --more $(MORE)

model: .venv/has-torch
	$(BIN)/python -m export.builtin --data $(DATA) --more $(MORE)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
