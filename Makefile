# The environment is .venv. Python 3.11 and 3.13 come first, since they have a bpy wheel.
PYTHON ?= $(shell for name in python3.11 python3.13 python3 python3.12 python3.14; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
# `make LOCK=` takes the newest versions that pyproject.toml allows.
LOCK ?= requirements.lock
RECIPE ?= recipes/de.yaml
EXPERIMENT ?= recipes/experiment.yaml
ARGS ?=
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet $(if $(LOCK),--constraint $(LOCK))
SYSTEM_LIBRARIES := packages=$$($(BIN)/python -m signstage.run.system) && tools/apt-install $$packages

.PHONY: demo core setup test lint render train eval bench addon docs lock

demo: .venv/.core
	rm -rf out/demo
	$(BIN)/signstage render recipes/demo.yaml --sheet out/demo-sheet.jpg $(ARGS)

core: .venv/.core

setup: .venv/.all

# Two files at a time, since each holds a Blender or a torch. Idle threads must not spin on the other's core.
test: .venv/.all
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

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

# ARGS picks sections of the render benchmark, and leaves out the others. Footage needs SIGNSTAGE_REAL_DATA.
bench: $(if $(ARGS),.venv/.core,.venv/.all) $(if $(PEER),.venv-peer/.ready)
	$(BIN)/python benchmarks/render_speed.py $(if $(PEER),--peer "$(PEER)" --peer-python .venv-peer/bin/python) $(ARGS)
ifndef ARGS
	$(BIN)/python benchmarks/packs_speed.py
	$(BIN)/python benchmarks/datasets_scaling.py
	$(if $(SIGNSTAGE_REAL_DATA),$(BIN)/python benchmarks/plates_speed.py "$(SIGNSTAGE_REAL_DATA)")
endif

addon: .venv/.core
	$(BIN)/python -m signstage.packs.addon_zip dist

docs: .venv/.core
	$(BIN)/python tools/references.py

# Needs uv. Versions that still fit are kept, unless ARGS is --upgrade.
lock:
	uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.lock $(ARGS)

# Debian's Python lacks venv, and an attempt without it leaves a python that has no pip.
$(BIN)/pip:
	$(if $(PYTHON),,$(error no Python 3.11 or later was found; name one: make PYTHON=path/to/python))
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		tools/apt-install $$($(PYTHON) -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml $(LOCK) | $(BIN)/pip
	@echo "Installing the renderer into .venv: 1.3 GB, and a minute or two"
	$(INSTALL) -e .
	@$(SYSTEM_LIBRARIES)
	@touch $@

.venv/.all: pyproject.toml $(LOCK) | $(BIN)/pip
	@echo "Installing everything into .venv, with torch: 7 GB, and some minutes"
	$(INSTALL) -e '.[all,dev]'
	@$(SYSTEM_LIBRARIES)
	@touch $@ .venv/.core

# BlenderProc needs a bpy of its own.
.venv-peer/.ready: benchmarks/peer-requirements.txt
	python3.11 -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet -r $<
	touch $@
