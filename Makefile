# The environment is .venv. The bpy wheel needs Python 3.11 or 3.13.
PYTHON ?= $(shell for name in python3.11 python3.13 python3; do $$name -c '' 2>/dev/null && echo $$name && break; done)
RECIPE ?= recipes/de.yaml
EXPERIMENT ?= recipes/experiment.yaml
ARGS ?=
BIN := .venv/bin

.PHONY: demo setup test lint render train eval bench addon

demo: .venv/.core
	rm -rf out/demo
	$(BIN)/signstage render recipes/demo.yaml --sheet out/demo-sheet.jpg $(ARGS)

setup: .venv/.all

test: .venv/.all
	$(BIN)/pytest $(ARGS)

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

render: .venv/.core
	$(BIN)/signstage render "$(RECIPE)" $(ARGS)

train: .venv/.all
	$(BIN)/signstage train "$(EXPERIMENT)" $(ARGS)

eval: .venv/.all
	$(if $(and $(WEIGHTS),$(EXAM)),,$(error name a model and a real labelled set: make eval WEIGHTS=best.pt EXAM=folder))
	$(BIN)/signstage eval "$(WEIGHTS)" "$(EXAM)" $(ARGS)

bench: .venv/.core $(if $(PEER),.venv-peer/.ready)
	$(BIN)/python benchmarks/render_speed.py $(if $(PEER),--peer "$(PEER)" --peer-python .venv-peer/bin/python) $(ARGS)

addon: .venv/.core
	$(BIN)/python -m signstage.packs.addon_zip dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.all: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[all,dev]'
	touch $@ .venv/.core

# BlenderProc needs a bpy of its own.
.venv-peer/.ready: benchmarks/peer-requirements.txt
	python3.11 -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet -r $<
	touch $@
