PYTHON ?= python3
BIN := .venv/bin
DATA ?=

.PHONY: demo test docs space format

demo: .venv/.base
	$(BIN)/sibyl demo $(DATA)

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build
	$(BIN)/pytest -n 2 --dist loadfile

docs: .venv/.dev
	$(BIN)/mkdocs serve

space: .venv/.space
	$(BIN)/python spaces/app.py

format: .venv/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

.venv/.base: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/.dev .venv/.space: .venv/.%: .venv/.base
	$(BIN)/pip install --quiet -c constraints.txt -e '.[$*]'
	touch $@
