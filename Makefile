PYTHON ?= python3
BIN := .venv/bin
INSTALL = $(BIN)/pip install -q --disable-pip-version-check -c constraints.txt $(PIP_FLAGS)
SCRAMBLE := D2 F' U2 B R2 F2 L2 B' R2 F U' L B D' R U2 F' L' U B2

.PHONY: demo test lint system-packages

demo: .venv/.installed
	$(BIN)/robotd simulate --scramble "$(SCRAMBLE)"

test: .venv/.installed-dev system-packages
	$(BIN)/python -m pytest -q -n 3 $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

system-packages:
	@sh .ci/system-packages

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "robotd needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/.installed
