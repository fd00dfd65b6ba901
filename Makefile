PYTHON ?= python3
CORPUS ?= sqlite
OUT    ?= results/latest
DIR    ?= tests/cases
# Further options for the command that a target runs, as in: make bench ARGS="--jobs 1"
ARGS   ?=

VENV     := .venv
BIN      := $(VENV)/bin
COMBENCH := $(BIN)/combench
PIP      := $(BIN)/python -m pip --disable-pip-version-check

.PHONY: bench test lint conformance install clean
.DELETE_ON_ERROR:

# Stamps are named by content, since a file's time misses deletions and restored copies.
checksum = $(firstword $(shell find $(1) -type f ! -name '*.pyc' ! -path '*.egg-info/*' \
	-exec cksum {} + | LC_ALL=C sort | cksum))
DECLARED := $(VENV)/stamps/$(call checksum,pyproject.toml)
PACKAGE  := $(VENV)/stamps/package-$(call checksum,pyproject.toml setup.py harness corpora)

# A run with findings (status 1) gets its report too.
bench: $(PACKAGE)
	@$(COMBENCH) run $(CORPUS) --out $(OUT) $(ARGS); status=$$?; [ $$status -le 1 ] || exit $$status; \
		echo; $(COMBENCH) report $(OUT) -o $(OUT)/report.html --histogram $(OUT)/histogram.png \
		&& exit $$status

test: $(PACKAGE) $(DECLARED)-extras
	$(BIN)/python -m pytest $(ARGS)

lint: $(DECLARED)-extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=harness $(BIN)/lint-imports

conformance: $(PACKAGE)
	@$(COMBENCH) conformance $(DIR) $(ARGS)

install: $(PACKAGE) $(DECLARED)-extras

clean:
	rm -rf $(VENV) build

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo 'combench needs Python 3.11 or later: make PYTHON=python3.11' >&2; exit 2; }
	$(PYTHON) -m venv $(VENV) >&2

# Installs the requirements that the Python expression $(1) picks from pyproject.toml.
define install_requirements
	@mkdir -p $(@D)
	@$(BIN)/python -c 'import tomllib; toml = tomllib.load(open("pyproject.toml", "rb")); \
		project = toml["project"]; print(*$(1), sep="\n")' > $@.txt
	$(PIP) install --quiet --requirement $@.txt >&2
	@mv $@.txt $@
endef

$(DECLARED)-base: | $(BIN)/python
	$(call install_requirements,toml["build-system"]["requires"] + project["dependencies"])

$(DECLARED)-extras: $(DECLARED)-base
	$(call install_requirements,sum(project["optional-dependencies"].values(), []))

$(PACKAGE): $(DECLARED)-base
	@echo 'Installing combench; compiling its core takes a minute or two when it has changed.' >&2
	@rm -f $(VENV)/stamps/package-*
	@$(PIP) install --quiet --no-build-isolation --no-deps --force-reinstall . >&2
	@touch $@
