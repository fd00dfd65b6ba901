PYTHON ?= python3
CORPUS ?= sqlite
OUT    ?= results/latest
DIR    ?= tests/cases
# Where conda-forge's builds of LLVM go, each in a folder named for its major version.
export COMBENCH_LLVM_BUILDS ?= $(CURDIR)/.llvm
# Further options for the command that a target runs, as in: make bench ARGS="--jobs 1"
ARGS   ?=

VENV     := .venv
BIN      := $(VENV)/bin
COMBENCH := $(BIN)/combench
PIP      := $(BIN)/python -m pip --disable-pip-version-check

.PHONY: bench corpora-table reproduce llvm-builds test lint conformance install wheel clean
.PHONY: hunt check baseline speed microbench notebooks glossary prove rule-tables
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
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 $(ARGS)

lint: $(DECLARED)-extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=harness $(BIN)/lint-imports

# Looks for miscompiles: in random functions, or in mutants of those in the files that ARGS names.
hunt: $(PACKAGE) $(DECLARED)-extras
	PYTHONPATH=tests $(BIN)/python -m behaviour.hunt $(ARGS)

conformance: $(PACKAGE)
	@$(COMBENCH) conformance $(DIR) $(ARGS)

# Both drivers on each corpus's stages, then real LLVM as the published study ran it.
EVERY_CORPUS ?= sqlite zstd quickjs simdjson libdevice binaryen duckdb
corpora-table: $(PACKAGE)
	@$(COMBENCH) run $(EVERY_CORPUS) --no-visits --resume --out results/staged $(ARGS) >&2 \
		|| [ $$? = 1 ]
	@$(COMBENCH) table results/staged --format markdown
	@$(COMBENCH) run $(EVERY_CORPUS) --link --scenario pipeline --resume --out results/pipeline \
		$(ARGS) >&2 || [ $$? = 1 ]
	@$(COMBENCH) table results/pipeline --published --format markdown

# The published study's SQLite row, with the LLVM of its day. That clang knows no system headers.
LLVM_10 := $(COMBENCH_LLVM_BUILDS)/10/bin
reproduce: $(PACKAGE) $(LLVM_10)/opt
	@$(COMBENCH) run sqlite-2019 --scenario pipeline --driver opt=$(LLVM_10)/opt --cc \
		'$(LLVM_10)/clang -isystem /usr/include -isystem /usr/include/x86_64-linux-gnu' \
		--out results/reproduce $(ARGS) >&2
	@$(COMBENCH) table --published results/reproduce

llvm-builds: $(foreach major,10 16 22,$(COMBENCH_LLVM_BUILDS)/$(major)/bin/opt)

CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda || true)
$(COMBENCH_LLVM_BUILDS)/%/bin/opt:
	@[ -n '$(CONDA)' ] || { echo 'LLVM $* comes from conda-forge: install micromamba.' >&2; exit 2; }
	$(CONDA) create --yes --quiet --prefix $(COMBENCH_LLVM_BUILDS)/$* --override-channels \
		--channel conda-forge llvm-tools=$* $(if $(filter 10,$*),clang=10) >&2

# `check` measures each corpus that has a baseline. To add one: make baseline BASELINES=zstd
BASELINES ?= $(or $(notdir $(wildcard results/baselines/*)),sqlite)
FORMAT    ?= text
# Findings (status 1) are for the comparison to judge.
measure_counts = $(COMBENCH) run $$name --out results/check/$$name $(ARGS) >/dev/null \
	|| [ $$? = 1 ] || exit 2

# Make ends with status 2 whatever failed, except that as a question it passes on a recipe's 1.
ifeq ($(MAKECMDGOALS),check)
MAKEFLAGS += --question
endif
check:
	+@MAKEFLAGS= $(MAKE) --silent $(PACKAGE) >&2
	+@status=0; for name in $(BASELINES); do $(measure_counts); \
		$(COMBENCH) compare results/baselines/$$name results/check/$$name --exact \
		--format $(FORMAT) || status=$$?; echo; done; exit $$status

baseline: $(PACKAGE)
	@for name in $(BASELINES); do $(measure_counts); \
		$(COMBENCH) baseline results/check/$$name --out results/baselines/$$name || exit 2; done

# Single rows, as in: make speed ROWS="compiled reader"
OPT_22 := $(COMBENCH_LLVM_BUILDS)/22/bin/opt
OPT    ?= $(OPT_22)
speed: $(PACKAGE) $(DECLARED)-extras $(filter $(OPT_22),$(OPT))
	@$(BIN)/python -m benchmarks.speed --opt $(OPT) $(ROWS) $(ARGS)

# Saves its times, and compares them with the latest that were saved.
microbench: $(PACKAGE) $(DECLARED)-extras
	$(BIN)/python -m pytest benchmarks --benchmark-autosave \
		$(if $(wildcard .benchmarks/*/*.json),--benchmark-compare) $(ARGS)

# A CORPUS on make's command line reaches the notebooks through the environment.
NOTEBOOKS ?= $(wildcard analysis/*.ipynb)
notebooks: $(PACKAGE) $(DECLARED)-extras $(if $(CONDA),llvm-builds)
	$(BIN)/python analysis/execute.py $(NOTEBOOKS) $(ARGS)

# With RULES=FILE, your own rules in place of the built-in ones.
prove: $(PACKAGE) $(DECLARED)-extras
	@$(COMBENCH) rules prove $(RULES) $(ARGS)
	@$(COMBENCH) rules check $(RULES)

rule-tables: $(DECLARED)-base
	PYTHONPATH=harness $(BIN)/python -m combench.rulebook.tables docs

glossary: $(PACKAGE)
	$(BIN)/python -m combench.reports.glossary > docs/columns.md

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

$(DECLARED)-build: | $(BIN)/python
	$(call install_requirements,toml["build-system"]["requires"])

$(DECLARED)-base: $(DECLARED)-build
	$(call install_requirements,project["dependencies"])

$(DECLARED)-extras: $(DECLARED)-base
	$(call install_requirements,sum(project["optional-dependencies"].values(), []))

# The core compiles while the libraries install. Nothing else may run side by side.
ifeq ($(filter wheel,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

wheel: $(DECLARED)-build
	@rm -rf build/wheel
	@$(PIP) wheel --quiet --no-build-isolation --no-deps --wheel-dir build/wheel . >&2

$(PACKAGE): $(DECLARED)-build
	@echo 'Installing combench; compiling its core takes a minute or two when it has changed.' >&2
	@rm -f $(VENV)/stamps/package-*
	@$(MAKE) --silent --jobs=2 wheel $(DECLARED)-base >&2
	@$(PIP) install --quiet --no-deps --force-reinstall build/wheel/*.whl >&2
	@touch $@
