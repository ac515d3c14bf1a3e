PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: example test lint build

example: build
	$(BIN)/phylonet-py nexus_examples/one_hybrid.nex

test: build
	$(BIN)/python -m pytest -q -n 2

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint csrc/*.pyx csrc/*.pxd
	$(BIN)/mypy

build: build/compiled

build/compiled: $(VENV)/installed setup.py $(wildcard csrc/*)
	$(BIN)/python setup.py -q build_ext --inplace
	touch $@

# The editable install compiles the kernels too.
$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ build/compiled
