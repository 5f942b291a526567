# `make help` lists the targets.
BUILD = build
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
GPU_ARCH := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
                    sed -n '1s/^\([0-9]*\)\.\([0-9]\)$$/sm_\1\2/p')
ARCH ?= $(or $(GPU_ARCH),sm_90)
# The backend that this machine runs experiments on.
BACKEND ?= $(if $(and $(NVCC),$(GPU_ARCH)),cuda,emu)
ifeq ($(filter cuda emu auto,$(BACKEND)),)
$(error unknown BACKEND '$(BACKEND)'; valid: auto cuda emu)
endif
ifeq ($(BACKEND),auto)
override BACKEND := $(if $(and $(NVCC),$(GPU_ARCH)),cuda,emu)
endif

# Use every core, unless told otherwise or asked to clean first.
ifeq ($(filter clean,$(MAKECMDGOALS))$(filter-out 0,$(MAKELEVEL)),)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all emu cuda experiment figures clean help FORCE

SORTLAB = SORTLAB_HOME="$$PWD" $(BUILD)/sortlab
# Passed on through the environment, so that the shell never reads them as code.
export EXP OUT RUN

all: emu $(BACKEND)

include mk/build.mk
include mk/check.mk

emu: $(BUILD)/sortlab $(BUILD)/libsortlab_emu.so
cuda: $(BUILD)/sortlab $(BUILD)/libsortlab_cuda.so

ifneq ($(filter experiment,$(MAKECMDGOALS)),)
EXPERIMENTS := $(basename $(notdir $(wildcard experiments/*.ini)))
ifeq ($(shell test -f '$(subst ','\'',$(EXP))' && echo file)$(filter $(EXPERIMENTS),$(EXP)),)
$(error $(if $(EXP),unknown experiment '$(EXP)',EXP is not set); give an .ini file or one of: $(EXPERIMENTS))
endif
endif

experiment: $(BACKEND)
	@$(if $(GPU_ARCH),$(if $(NVCC),,echo "there is a GPU but no nvcc; set NVCC=path to use it" >&2))
	@$(SORTLAB) experiment "$$EXP" --backend $(BACKEND) $(if $(filter-out 0,$(QUICK)),--quick) $(if $(OUT),--out "$$OUT")

figures: $(BUILD)/sortlab
ifdef RUN
	@$(SORTLAB) plot "$$RUN"
else
	@set -e; for name in $(notdir $(wildcard paper/data/*)); do \
	  $(SORTLAB) plot paper/data/$$name --experiment $$name --out paper/figures/$$name; done
endif

clean:
	rm -rf $(BUILD)

help:
	@echo 'make                        build/sortlab, the emulator, and the CUDA backend if there is a GPU'
	@echo 'make emu | make cuda        build/sortlab and that one backend'
	@echo 'make experiment EXP=name    run and plot an experiment [QUICK=1] [OUT=dir] [BACKEND=emu]'
	@echo 'make figures                redraw paper/figures from paper/data, or a run of yours [RUN=dir]'
	@echo 'make test | make lint       all the tests; the formatters and linters'
	@echo 'make races                  the conformance suite under the race checker [VARIANT=x] [QUICK=1]'
	@echo 'make format | make clean    reformat the sources; delete build/ and nothing else'
	@echo 'Variables: ARCH=sm_80  CCCL=dir  NVCC=path  BUILD=dir  PYTHON=path  V=1'
