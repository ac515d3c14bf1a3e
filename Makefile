PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
CHECKED := build/checked
COPIED := benchmarks csrc docs nexus_examples phylonet_py tests $(wildcard *.md) pyproject.toml setup.py
TESTS ?= tests

.PHONY: example test lint sanitize build

example: build
	$(BIN)/phylonet-py nexus_examples/one_hybrid.nex

test: build $(VENV)/tools
	$(BIN)/python -m pytest -q -n 2 $(TESTS)

# cython-lint looks for pycodestyle on the PATH.
lint: build $(VENV)/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint csrc/*/*.pyx csrc/*/*.pxd
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest phylonet_py._core --mypy-config-file pyproject.toml \
		--ignore-missing-stub --ignore-disjoint-bases --allowlist tests/stub_allowlist.txt

# Python itself is not instrumented, so the runtimes are preloaded (the C++ one for libraries
# that throw), and it does not free everything at exit, so that is no sign of a leak.
# Instrumented stack frames are several times as large.
sanitize: $(VENV)/tools
	rm -rf $(addprefix $(CHECKED)/,$(COPIED))
	mkdir -p $(CHECKED)
	tar -cf - --exclude='*.so' --exclude=__pycache__ $(COPIED) | tar -xf - -C $(CHECKED)
	cd $(CHECKED) && PHYLONET_PY_CHECKED=1 $(BIN)/python setup.py -q build_ext --inplace
	ulimit -s 65532 && cd $(CHECKED) && PYTHONPATH="$$PWD" PYTHONMALLOC=malloc \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
		$(BIN)/python -m pytest -q --capture=sys $(TESTS)

build: $(VENV)/installed
	@$(MAKE) -s build/compiled

# The editable install compiles the kernels, so only an edit of them needs the tools.
build/compiled: setup.py $(wildcard csrc/*/*)
	$(MAKE) $(VENV)/tools
	$(BIN)/python setup.py -q build_ext --inplace
	touch $@

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@ build/compiled

$(VENV)/tools: $(VENV)/installed
	$(BIN)/pip install -q "pip>=25.1"
	$(BIN)/pip install -q --group dev
	touch $@
