PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo lint quick test

demo: .venv/installed
	mkdir -p demo
	$(BIN)/rosenblatt gate and --rate 0.1 --gif demo/and.gif --html demo/and.html
	$(BIN)/rosenblatt play --rate 0.1 --html demo/play.html
	$(BIN)/rosenblatt train iris --gif demo/iris.gif --plot demo/iris.png

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint
	$(BIN)/mypy
	$(BIN)/lint-imports

quick: .venv/installed-test
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

# Many tests start the command, which would compile the source each time where Python may not save bytecode.
test: lint
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n auto --dist worksteal

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
