# Each target sets up what it needs. See docs/development.md.

VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup
IS_SUPPORTED := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for name in python3 python3.11 python3.12 python3.13 python3.14; do \
	$$name -c '$(IS_SUPPORTED)' 2>/dev/null && echo $$name && break; done)

# $(call system_package,Debian's name,Fedora's name)
define system_package
{ echo "Installing the system package $(1)."; \
  sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
  if command -v apt-get >/dev/null; then \
    $$sudo apt-get update -qq; $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(1); \
  else $$sudo dnf install -y $(2); fi; \
} || { echo "Error: $(1) could not be installed; install it yourself and run make again." >&2; exit 1; }
endef

.PHONY: help install demo quick test test-all lint bench constraints chromium mediawiki systemd

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

install: $(VENV)/.runtime ## Install the spellout command in .venv/bin

demo: $(VENV)/.runtime ## Search a small wiki, or DOCS=folder, without and with spellout
	@$(BIN)/spellout demo $(if $(DOCS),"$(DOCS)")

quick: $(VENV)/.development ## Run the tests of text and inference, in about a minute
	$(PYTEST) -q tests/unit/text $(addprefix tests/unit/core/test_,annotator.py curation.py accuracy_on_examples.py)

test: $(VENV)/.development chromium mediawiki systemd ## Run all tests, or TESTS=path, on each engine's newest release
	$(PYTEST) $(TESTS)

test-all: ## The same on every engine version that is supported
	SPELLOUT_TEST_ENGINES=all $(MAKE) test

lint: $(VENV)/.development ## Check style, types, the direction of imports and the Dockerfile
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hadolint docker/Dockerfile

bench: $(if $(DATA),$(VENV)/.bench) ## Measure speed on the documents in DATA=folder
	$(if $(DATA),,$(error Name the documents to measure on: make bench DATA=folder))
	$(BIN)/python -m benchmarks "$(DATA)"

constraints: $(VENV)/.development ## Pin the newest dependencies in constraints.txt
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--native-tls --no-annotate --custom-compile-command "make constraints" --quiet -o constraints.txt

chromium:
	@command -v chromium >/dev/null || $(call system_package,chromium,chromium)

mediawiki:
	@test -d /usr/share/mediawiki || $(call system_package,mediawiki php-cli php-sqlite3,mediawiki php-cli php-pdo)

systemd:
	@command -v systemd-analyze >/dev/null || $(call system_package,systemd,systemd)

$(BIN)/pip:
	$(if $(PYTHON),,$(error spellout needs Python 3.11 or later; install it, or name it with PYTHON=path))
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(call system_package,$(notdir $(PYTHON))-venv,python3-pip)
	$(PYTHON) -m venv $(VENV)

# LightGBM's wheel leaves out the OpenMP library, which minimal systems lack.
$(VENV)/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing spellout in $(VENV); the first time takes a minute or two."
	@$(INSTALL) --quiet --editable '.[files]'
	@$(BIN)/python -c 'import lightgbm' 2>/dev/null || $(call system_package,libgomp1,libgomp)
	@touch $@

$(VENV)/.development: $(VENV)/.runtime
	$(INSTALL) --quiet --editable '.[dev]'
	@touch $@

$(VENV)/.bench: benchmarks/requirements.txt $(VENV)/.runtime
	$(INSTALL) --quiet --no-deps --ignore-requires-python --requirement $<
	@touch $@
