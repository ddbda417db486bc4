# Each target does its own set-up, in .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
SOURCES := pyproject.toml constraints.txt tools/compile_lexicon.py mindmatter/_lexicon/spelling.py mindmatter/_lexicon/supplement.csv
export BENTOML_DO_NOT_TRACK := true

.PHONY: install serve install-dev nltk-data spacy-model test test-quick lint model linker mentions bento bench load soak overload proto

install: .venv/.serving
install-dev: .venv/.developing nltk-data spacy-model

serve: install
	$(BIN)/mindmatter serve $(ARGS)

test: install-dev
	sh tools/browser.sh $(BIN)
	$(BIN)/pytest $(ARGS)

test-quick: install-dev
	$(BIN)/pytest tests/unit $(ARGS)

lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

nltk-data: .venv/.developing
	$(BIN)/python tools/nltk_data.py $(FROM)

spacy-model: .venv/.developing
	$(BIN)/python tools/spacy_model.py

# Both go on from where they stopped. REPORT names labels files to score for the model card.
LABELS := $(addprefix models/labels/,adjectives.csv words.csv senses.csv attributes.csv graph_tags.csv)
TASKS := $(addprefix --task ,mental category attribute valence property emotion need)
model: .venv/.developing
	$(BIN)/mindmatter train $(LABELS) $(TASKS) --recipe models/recipe.toml \
		--exclude models/labels/held_out.csv --out runs/default \
		--note "All are model-labelled. Only the tasks mental and valence have been checked against people's labels."
	$(BIN)/mindmatter export runs/default --out models/default $(addprefix --report ,$(REPORT))

linker: .venv/.developing nltk-data
	$(BIN)/python -m mindmatter_trainer._linker models/linker.toml runs/linker models/linker

# CORPUS is the Amazon Fine Food Reviews, in which some of the labelled sentences are. DEV has pairs to score.
mentions: .venv/.developing nltk-data spacy-model
	$(BIN)/python -m mindmatter_trainer._mention_trainer models/labels/mentions.jsonl $(CORPUS) runs/mentions \
		$(addprefix --dev ,$(DEV))

# MODEL names the bundle to pack, and GPU=1 takes the GPU variant.
MODEL ?= models/default
bento: install
	test -f "$(MODEL)/manifest.json" || { echo "No bundle at $(MODEL)"; exit 1; }
	rm -rf build/bento && mkdir -p build/bento/models
	cp -R mindmatter service licenses LICENSE NOTICE deploy build/bento
	cp -RL "$(MODEL)" build/bento/models/default
	cp -R models/linker build/bento/models
	cp $(if $(GPU),deploy/bentofile.gpu.yaml,bentofile.yaml) build/bento/bentofile.yaml
	$(BIN)/bentoml build build/bento

bench: install-dev .venv-peer/.ready
	$(BIN)/python -m loadtests.bench $(ARGS)

soak overload load: .venv/.developing
	$(BIN)/python -m loadtests.endurance $@ $(ARGS)

proto: .venv/.developing
	cd service/mindmatter_service && ../../$(BIN)/python -m grpc_tools.protoc -I. --python_out=. classifier.proto

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.serving: $(SOURCES) | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/.developing: $(SOURCES) | $(BIN)/pip
	$(PIP) --editable ".[train,dask,dev]"
	touch $@ .venv/.serving

# Infinity, the server that the benchmark compares with, needs versions of its own.
.venv-peer/.ready: loadtests/peer-requirements.txt
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
