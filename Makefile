# Needs only Python 3.11 or later and Rust. Everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
export PYO3_PYTHON := $(CURDIR)/$(BIN)/python

.PHONY: demo test lint format build bench installs networkx-suite

demo: build
	$(BIN)/graphmetry features examples/friends.csv --features all -o features.parquet
	$(BIN)/graphmetry features examples/friends.csv --features degree,clustering,pagerank,betweenness

test: build lint
	cargo test --locked
	$(BIN)/pytest -q

lint: build .venv/dev-installed
	cargo fmt --check
	cargo clippy --locked --all-targets --features python -- -D warnings
	rustfmt --check --edition 2024 fuzz/fuzz_targets/*.rs
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest graphmetry._core --mypy-config-file pyproject.toml --allowlist tests/stubtest-allowlist.txt

format: .venv/dev-installed
	cargo fmt
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# For example: make bench ARGS="orbits5 closeness --data path/to/graphs"
bench: build .venv/bench-installed
	$(BIN)/pip install --quiet --no-deps fastnode2vec  # its own pins are out of date
	$(BIN)/python -m benches $(ARGS)

# Runs NetworkX's own tests through the backend. For example: make networkx-suite ARGS=networkx.algorithms.centrality
networkx-suite: build .venv/dev-installed
	$(BIN)/python scripts/networkx_suite.py $(ARGS)

# Installs the last commit in three ways. For example: make installs OLDEST_PYTHON=python3.11 NEWEST_PYTHON=python3.13
installs: .venv/installs-installed
	env -u PYO3_PYTHON PATH="$$PATH:$(CURDIR)/$(BIN)" nice scripts/check_installs.sh

# The same portable release build as the wheel's, installed in place.
build: .venv/installed
	VIRTUAL_ENV=$(CURDIR)/.venv $(BIN)/maturin develop --release --locked --quiet

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade "pip>=25.1" "maturin>=1.9.4"
	touch $@

.venv/%-installed: .venv/installed
	$(BIN)/pip install --quiet --group $*
	touch $@
