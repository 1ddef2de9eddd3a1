# Every target installs what it needs into .venv first.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The versions that passed the tests together.
CONSTRAINTS ?= --constraint constraints.txt
BUILD_INPUTS := constraints.txt pyproject.toml setup.py $(wildcard cython_ext/*.* cython_ext/*/*)
# The pictures for `make model` and `make bench`. docs/model.md gives the layout.
DATA ?= ../shared/data
MORE ?= ../more

# Runs an aarch64 Python under emulation, for `make test-arm`.
ARM_PYTHON ?= ../shared/pi/arm-python

.PHONY: sample install test test-system test-arm test-home-assistant newest lint bench model

sample: install
	$(BIN)/edgescene run --sample --duration 10

install: $(VENV)/has-export

test: $(VENV)/has-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2

test-system: $(VENV)/has-dev $(VENV)/has-torch
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -m system --numprocesses 2 --dist loadfile

test-arm:
	tests/on-arm.sh $(ARM_PYTHON)

test-home-assistant: $(VENV)/has-dev .venv/home-assistant/bin/hass
	$(BIN)/python -m pytest -m system tests/service/test_home_assistant.py

# It pins its libraries, so it has an environment of its own. Its MQTT integration imports the others.
.venv/home-assistant/bin/hass: | $(BIN)/python
	$(BIN)/python -m venv .venv/home-assistant
	.venv/home-assistant/bin/pip install --quiet homeassistant==2026.12.4 paho-mqtt==2.1.0 aiohasupervisor==0.11.0

# Tries the newest libraries, and makes them the tested set if they pass.
newest:
	rm -rf .venv/newest
	$(MAKE) test test-system VENV=.venv/newest CONSTRAINTS=
	.venv/newest/bin/python .ci/constraints.py >.venv/newest/constraints.txt
	mv .venv/newest/constraints.txt constraints.txt

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# OpenVINO may need an older NumPy than the tested one.
bench: CONSTRAINTS :=
bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks --data $(DATA) --more $(MORE)

model: $(VENV)/has-torch
	$(BIN)/python -m export.builtin --data $(DATA) --more $(MORE)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-%: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(CONSTRAINTS) --editable '.[$*]'
	touch $@
