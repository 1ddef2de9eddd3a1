# Every target installs what it needs into .venv first.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The versions that passed the tests together. Each line of these files is for one Python.
CONSTRAINTS ?= constraints.txt device/constraints.txt
PINNED = PIP_CONSTRAINT='$(CONSTRAINTS)' PIP_BUILD_CONSTRAINT='$(CONSTRAINTS)'
BUILD_INPUTS := $(CONSTRAINTS) pyproject.toml setup.py $(wildcard cython_ext/*.* cython_ext/*/*)
# The pictures for `make model` and `make bench`. docs/model.md gives the layout.
DATA ?= ../shared/data
MORE ?= ../more

# Runs an aarch64 Python under emulation, for `make test-arm`.
ARM_PYTHON ?= ../shared/pi/arm-python
PI_RELEASES := bookworm trixie

.PHONY: sample install test test-system test-arm test-service test-home-assistant
.PHONY: newest newest-arm lint bench model

sample: install
	$(BIN)/edgescene run --sample --duration 10

install: $(VENV)/has-export

test: $(VENV)/has-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2

test-system: $(VENV)/has-dev $(VENV)/has-torch
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -m system --numprocesses 2 --dist loadfile

test-arm: $(PI_RELEASES:%=test-arm-%)

test-arm-%:
	PIP_CONSTRAINT='$(CONSTRAINTS)' tests/on-arm.sh $(ARM_PYTHON) $*

test-service:
	for release in $(PI_RELEASES); do tests/on-systemd.sh $$release || exit; done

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

# The same for the Pi, whose NumPy is the system's.
newest-arm:
	PIP_UPGRADE=1 PIP_UPGRADE_STRATEGY=eager $(MAKE) test-arm CONSTRAINTS=
	mkdir -p build
	for release in $(PI_RELEASES); do \
		$(ARM_PYTHON) --release $$release .ci/constraints.py numpy || exit; done >build/constraints.txt
	mv build/constraints.txt device/constraints.txt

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
	$(PINNED) $(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
