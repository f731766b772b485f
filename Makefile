# docs/development.md describes each target.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ARCH ?= arm64
RPI_IMAGE_GEN ?= ../rpi-image-gen
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
WHEEL := dist/makeaface-$(VERSION)-py3-none-any.whl
PYTEST := $(BIN)/python -m pytest -q $(ARGS)

.PHONY: install install-lab demo test test-slow test-lab lint wheel deb image models tracker \
	bench voice animation wiring test-wheel test-service test-fleet test-guest test-arm64 test-upgrade \
	test-image clean

install: $(VENV)/.has-test
install-lab: $(VENV)/.has-lab

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One stamp file for each extra, so that pip runs only when pyproject.toml has changed.
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[test,$*]'
	@touch $@

demo: install
	$(BIN)/makeaface demo $(ARGS)

test: install
	$(PYTEST) -m 'not slow'

test-slow: install
	$(PYTEST) -m slow

test-lab: install-lab
	$(PYTEST) tests/lab

lint: install-lab $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

models tracker: install-lab
	$(BIN)/python -m makeaface_lab.training.build_models $@

bench: install
	$(BIN)/python benchmarks/peer.py $(ARGS)
	$(BIN)/python benchmarks/reuse.py $(ARGS)
	$(BIN)/python benchmarks/score.py $(ARGS)

voice: $(VENV)/.has-voice
	$(BIN)/python tools/generate_voice_clips.py

animation: install
	$(BIN)/python tools/render_readme_animation.py

wiring: install
	$(BIN)/python tools/render_wiring_diagram.py > deploy/wiring.svg

wheel: install
	$(BIN)/python -m build --quiet --outdir dist .

deb: wheel
	PYTHON=$(BIN)/python deploy/build-deb $(WHEEL) $(ARCH) dist

image: override ARCH = arm64
image: deb
	deploy/image/build-image dist/makeaface_$(VERSION)_arm64.deb $(RPI_IMAGE_GEN) dist

test-wheel: wheel
	$(PYTEST) tests/system/test_wheel.py

# These need root.
test-service test-fleet test-guest test-upgrade: ARCH = amd64
test-arm64 test-image: ARCH = arm64
test-fleet: $(VENV)/.has-fleet
test-service test-fleet test-guest test-arm64 test-upgrade test-image: test-%: deb
	$(PYTEST) tests/system/test_$**.py

clean:
	rm -rf dist .mypy_cache .pytest_cache .ruff_cache
