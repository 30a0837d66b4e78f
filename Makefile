PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint bench bench-full lock java

demo: java .venv/has-spark data/demo
	@$(BIN)/graphpipe run conf/demo.toml

test: java .venv/has-dev
	$(BIN)/pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: java .venv/has-dev
	$(BIN)/python -m benchmarks

bench-full: java .venv/has-dev
	$(BIN)/python -m benchmarks.routes

# Needs uv. Keeps the pinned versions unless pyproject.toml rules them out.
lock:
	uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o constraints.txt

java:
	@"$${JAVA_HOME:+$$JAVA_HOME/bin/}java" -version >/dev/null 2>&1 || \
		{ echo "Spark needs Java 17: install it, and put it on PATH or in JAVA_HOME" >&2; exit 1; }

data/demo: | .venv/has-spark
	$(BIN)/python examples/molecules.py $@

.venv/has-spark: EXTRAS = spark
.venv/has-dev: EXTRAS = spark,torch,dev
.venv/has-spark .venv/has-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
