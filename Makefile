PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install dev test lint bench docs lock

run: install
	$(BIN)/lm-playground $(if $(PORT),--port $(PORT)) $(ARGS)

install: .venv/.installed

dev: .venv/.installed-dev node_modules/.package-lock.json

test: lint
	command -v "$${CHROMIUM:-chromium}" >/dev/null || $(BIN)/playwright install --with-deps chromium
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome check --error-on-warnings

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/.installed-dev
	$(BIN)/python -m scripts.reference
	$(BIN)/python -m scripts.pictures

# Pins the versions now in .venv. A torch build tag such as +cpu is left to each machine.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed

node_modules/.package-lock.json: package-lock.json
	npm ci --silent
