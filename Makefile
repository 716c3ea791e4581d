# The front door: every target first creates the conda environment and builds what it needs.
#
#   make               build the programs into build/bin
#   make demo          start a server and turn a generated table into synthetic rows
#   make install       install: PREFIX=DIR [COMPONENTS="server client worker library"]
#   make test          run the unit and end-to-end tests
#   make test-install  use an installed copy while the checkout is hidden
#   make test-deploy   check the chart, alerts, dashboard and Compose file; needs root
#   make bench         measure tabgen beside its peers: TABLES=DIR [BENCH_ARGS=--help]
#   make lint          run clang-format, clang-tidy, buf, ruff and mypy
#   make format        rewrite the sources in the project's style
#   make environment   only create the environment

ENV   := $(CURDIR)/.env
DEPLOY_ENV := $(CURDIR)/.env-deploy
BUILD ?= build
JOBS  ?= $(shell nproc)
# The build of libtorch to install: `cpu` or `cuda`.
TORCH ?= $(if $(shell nvidia-smi -L 2>/dev/null),cuda,cpu)
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PREFIX ?= /usr/local
COMPONENTS ?= server client worker library

export CONDA
export PATH := $(ENV)/bin:$(PATH)

.PHONY: programs all demo install test test-install test-deploy bench lint format environment clean
.DELETE_ON_ERROR:

programs: $(BUILD)/build.ninja
	@cmake --build $(BUILD) -j $(JOBS) --target programs

all: $(BUILD)/build.ninja
	@cmake --build $(BUILD) -j $(JOBS)

demo: programs
	@demo/run.sh $(BUILD)

install: $(BUILD)/build.ninja
	@cmake --build $(BUILD) -j $(JOBS) --target $(COMPONENTS:%=tabgen-%)
	@packaging/install.sh $(BUILD) "$(PREFIX:~/%=$(HOME)/%)" $(COMPONENTS)

test: all
	@ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

test-install: programs
	@tests/install/run.sh $(BUILD)

test-deploy: programs $(DEPLOY_ENV)/environment.yml
	@PATH="$(DEPLOY_ENV)/bin:$$PATH" tests/deploy/static.sh
	@PATH="$(DEPLOY_ENV)/bin:$$PATH" tests/deploy/cluster/run.sh $(BUILD)

bench: programs
	$(if $(TABLES),,$(error give TABLES=DIR, a folder with a NAME/train.csv for each table))
	@bench/run.sh "$(TABLES)" --build $(BUILD) $(BENCH_ARGS)

lint: all
	@tools/lint.sh $(BUILD) $(JOBS)

format: $(ENV)/environment.yml
	@git ls-files -co --exclude-standard '*.cc' '*.h' | xargs clang-format -i
	@buf format -w proto
	@ruff format -q

environment: $(ENV)/environment.yml

clean:
	rm -rf $(BUILD)

$(BUILD)/build.ninja: $(ENV)/environment.yml
	@cmake -S . -B $(BUILD) -G Ninja -DCMAKE_TOOLCHAIN_FILE=cmake/conda_toolchain.cmake

$(ENV)/environment.yml: environment.yml
	$(if $(CONDA),,$(error tabgen needs micromamba, mamba or conda on the PATH))
	rm -rf $(ENV) $(BUILD)
	sed 's/=cpu_mkl/=$(TORCH)*_mkl/' $< > .env.yml
	$(CONDA) env create --yes --quiet --prefix $(ENV) --file .env.yml
	mv .env.yml $@

$(DEPLOY_ENV)/environment.yml: tests/deploy/environment.yml
	rm -rf $(DEPLOY_ENV)
	$(CONDA) env create --yes --quiet --prefix $(DEPLOY_ENV) --file $<
	cp $< $@
