PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint infra/constraints.txt
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup
MODELS := .venv/models
MOST_MODULES := 20
DEMO := --store termchurn-store

.PHONY: demo test slow-test spacy-test lint reference wheel-test install

demo: install
	$(BIN)/termchurn run examples/sotu.jsonl.gz --group-by party --repeats 12 --prefect $(DEMO)
	@printf '\nPhrases that matter\n'
	@$(BIN)/termchurn phrases --limit 10 $(DEMO)
	@printf '\nThe most specific words\n'
	@$(BIN)/termchurn entropy --specific --limit 10 $(DEMO)
	@printf '\nA search: protective tariff*\n'
	@$(BIN)/termchurn search 'protective tariff*' --context 3 --limit 5 $(DEMO)
	@printf '\nA trend: jobs, year by year\n'
	@$(BIN)/termchurn trend jobs --by year:year --where 'year >= 2012' $(DEMO)
	@printf '\nTo explore: $(BIN)/termchurn dashboard $(DEMO)\n'

test: .venv/dev-installed
	$(PYTEST) -m 'not slow'

slow-test: .venv/dev-installed
	$(PYTEST) -m slow

spacy-test: .venv/spacy-installed
	PYTHONPATH=$(abspath $(MODELS)) TERMCHURN_TEST_MODEL=en_core_web_sm $(BIN)/pytest tests/search/test_spacy.py

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@git ls-files '*.py' '*.sql' | sed 's|/[^/]*$$||' | sort | uniq -c | \
		awk '$$1 > $(MOST_MODULES) { print $$2 " has " $$1 " modules, and may have $(MOST_MODULES)."; over = 1 } END { exit over }'

reference: install
	$(BIN)/python -m termchurn.cli.reference > docs/reference.md

wheel-test: install
	PYTHON=$(abspath $(BIN)/python) bash tests/installed_wheel.sh

install: .venv/installed

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "termchurn needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml infra/constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a minute or two"
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q src/termchurn compute sql flows
	touch $@

.venv/dev-installed: .venv/installed
	$(INSTALL) --editable '.[dev]'
	touch $@

# PyPI does not have spaCy's models. Without a Python of its own, conda-forge's package lands at the top of the folder.
.venv/spacy-installed: .venv/dev-installed
	$(INSTALL) --editable '.[spacy]'
	rm -rf $(MODELS)
	micromamba create --yes --quiet --no-deps --prefix $(abspath $(MODELS)) --channel conda-forge spacy-model-en_core_web_sm=3.8
	touch $@
