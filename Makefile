# `make help` lists the targets.
BUILD = build
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
GPU_ARCH := $(shell mk/gpu-arch.sh)
ARCH ?= $(or $(GPU_ARCH),sm_90)
include mk/arch.mk
# The backend that this machine runs experiments on. Unless one is named, `make verify` uses all that it can.
BACKEND_IS_NAMED := $(filter-out auto,$(BACKEND))
BACKEND ?= $(if $(and $(NVCC),$(GPU_ARCH)),cuda,emu)
ifeq ($(filter cuda emu ptx auto,$(BACKEND)),)
$(error unknown BACKEND '$(BACKEND)'; valid: auto cuda emu ptx)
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
.PHONY: all emu cuda ptx experiment submit verify new-variant tune tune-peers time-python figures publish paper clean help FORCE

SORTLAB = SORTLAB_HOME="$$PWD" $(BUILD)/sortlab
# Users' text is passed on through the environment as it was typed, so that neither make nor the shell reads it
# as code.
USERS_TEXT := EXP OUT RUN VARIANT LOAD NAME OP SHARDS EFFORT
$(foreach name,$(USERS_TEXT),$(eval override $(name) := $$(value $(name))))
export $(USERS_TEXT)
include mk/key_variable.mk
flag = $(if $(filter-out 0,$($1)),$2)
option = $(if $($1),$2 "$$$1")
CHOICES = --backend $(BACKEND) $(if $(filter ptx,$(BACKEND)),--arch $(ARCH)) $(call flag,QUICK,--quick) $(call option,VARIANT,--variant) $(call option,LOAD,--load) $(if $(KEY),--key user)

.DEFAULT_GOAL := all
PROGRAMS := $(BUILD)/sortlab $(BUILD)/libsortlab_harness.so

include mk/build.mk
include mk/ptx.mk
ifneq ($(KEY),)
include mk/key_plugins.mk
endif
include mk/check.mk
include mk/python.mk
include mk/install.mk
include mk/real_data.mk

all: emu $(BACKEND)

emu: $(PROGRAMS) $(BUILD)/libsortlab_emu.so
cuda: $(PROGRAMS) $(BUILD)/libsortlab_cuda.so
ptx: $(PROGRAMS) $(BUILD)/libsortlab_ptx.so $(PTX)/variants.so

ifneq ($(filter experiment submit,$(MAKECMDGOALS)),)
EXPERIMENTS := $(basename $(notdir $(wildcard experiments/*.ini)))
ifeq ($(shell test -f '$(subst ','\'',$(EXP))' && echo file)$(filter $(EXPERIMENTS),$(EXP)),)
$(error $(if $(EXP),unknown experiment '$(EXP)',EXP is not set); give an .ini file or one of: $(EXPERIMENTS))
endif
endif

# Builds the backend with only the variants that the experiment names.
BUILD_NAMED = sweeps=$$($(SORTLAB) list --experiment "$$EXP") && $(MAKE) $(BACKEND) \
  WANTED="none $$(printf '%s\nany %s' "$$sweeps" "$$VARIANT" | mk/variant-files.sh $(KERNEL_FILES) | xargs)"

experiment: $(PROGRAMS)
	+@$(BUILD_NAMED)
	@$(if $(GPU_ARCH),$(if $(NVCC),,echo "there is a GPU but no nvcc; set NVCC=path to use it" >&2))
	@$(SORTLAB) experiment "$$EXP" $(CHOICES) $(call flag,RESUME,--resume) $(call option,OUT,--out)

submit: export SBATCH_FLAGS ?= $(if $(filter cuda,$(BACKEND)),--gpus=1 --cpus-per-task=8 --mem=64G)
submit: $(PROGRAMS)
	+@$(BUILD_NAMED)
	@$(if $(filter emu,$(BACKEND)),echo 'the shards will run on the emulator; for GPU nodes set BACKEND=cuda and ARCH' >&2)
	@SORTLAB_HOME="$$PWD" mk/submit.sh $(BUILD)/sortlab "$$EXP" "$$SHARDS" "$$OUT" $(CHOICES)

# A plugin suits one backend, and ptx is slow to build for all variants.
VERIFYING := $(if $(or $(BACKEND_IS_NAMED),$(LOAD),$(if $(VARIANT),,all)),$(BACKEND),emu $(if $(NVCC),ptx) $(filter cuda,$(BACKEND)))
VERIFYING := $(if $(NEEDS_NVCC),$(sort ptx $(filter-out emu,$(VERIFYING))),$(VERIFYING))
verify: $(VERIFYING)
	@SORTLAB_HOME="$$PWD" mk/verify.sh $(BUILD)/sortlab $(ARCH) '$(VERIFYING)' $(call flag,QUICK,--quick) \
	  $(call option,VARIANT,--variant) $(call option,LOAD,--load) $(call option,EFFORT,--effort) $(if $(KEY),--key user)
	@$(if $(BACKEND_IS_NAMED)$(filter ptx,$(VERIFYING)),,echo 'the ptx backend did not run, \
	  $(if $(NVCC),since it needs a VARIANT or BACKEND=ptx,since there is no nvcc (BACKEND=ptx fetches one)), so races, \
	  fences and bounds went unchecked')

tune: $(BACKEND)
	@$(if $(filter cuda,$(BACKEND)),,$(error tuning needs a GPU and nvcc))
	@out=$${OUT:-results/tune-$$(date +%Y%m%d-%H%M%S)} && \
	  $(SORTLAB) experiment tools/tune.ini --backend cuda $(call flag,RESUME,--resume) --out "$$out" && $(SORTLAB) tune "$$out"
	@plots/report paper/data $(BUILD)/paper docs/auto.md
	@$(MAKE)

# The sweep needs every candidate compiled, which is slow, so it has a build of its own.
tune-peers:
	@$(if $(filter cuda,$(BACKEND)),,$(error tuning needs a GPU and nvcc))
	@$(MAKE) cuda BUILD=$(BUILD)/sweep NVCCFLAGS='$(NVCCFLAGS) -DSORTLAB_PEER_SWEEP' OUR_VARIANTS= SHARED_KERNELS= \
	  PEERS='$(addprefix algos/peers/sort/,cub_radix.cu cub_rows.cu cub_merge_sort.cu)'
	@out=$${OUT:-results/tune-peers-$$(date +%Y%m%d-%H%M%S)} && \
	  tools/tune-peers.py sweep $(BUILD)/sweep/sortlab "$$out" && tools/tune-peers.py choose "$$out"
	@$(MAKE)

time-python: python $(if $(filter cuda,$(BACKEND)),$(BUILD)/libsortlab.so)
	@$(if $(filter cuda,$(BACKEND)),,$(error timing the Python calls needs a GPU and nvcc))
	@$(if $(filter build,$(BUILD)),,$(error the Python package of a checkout loads its library from build/))
	@out=$${OUT:-results/python-$$(date +%Y%m%d-%H%M%S)} && mkdir -p "$$out" && \
	  PYTHONPATH=python $(or $(PYTHON),python3) -B experiments/python_calls.py "$$out/python_calls.csv"

new-variant:
	@mk/new-variant.sh "$$NAME" "$$OP"

figures: $(BUILD)/sortlab
ifneq ($(RUN),)
	@$(SORTLAB) plot "$$RUN"
else
	@set -e; for name in $(notdir $(wildcard paper/data/*)); do \
	  $(SORTLAB) plot paper/data/$$name --experiment $$name --out paper/figures/$$name; done
	@plots/report paper/data $(BUILD)/paper README.md docs/*.md docs/measurements/*.md
endif

publish: $(BUILD)/sortlab
	@$(if $(RUN),,$(error RUN is not set; give the folder of a finished experiment))
	@$(SORTLAB) publish "$$RUN"
	@$(MAKE) figures RUN=

ifneq ($(filter paper,$(MAKECMDGOALS)),)
ifeq ($(shell command -v latexmk),)
$(error the paper needs latexmk and LaTeX; on Debian, install latexmk, texlive-latex-recommended and lmodern)
endif
endif

paper: figures
	@cd paper && out='$(abspath $(BUILD))/paper' && SOURCE_DATE_EPOCH=0 TEXINPUTS="$$out:" \
	  latexmk -pdf -quiet -halt-on-error -outdir="$$out" sortlab.tex >"$$out/latexmk.log" 2>&1 || \
	  { grep -A4 '^!' "$$out/sortlab.log"; echo "LaTeX failed; see $$out/sortlab.log"; exit 1; }
	@echo 'wrote $(BUILD)/paper/sortlab.pdf'

clean:
	rm -rf $(BUILD)

help:
	@echo 'make                        build/sortlab, the emulator, and the CUDA backend if there is a GPU'
	@echo 'make emu | cuda | ptx       build/sortlab and that one backend; for ptx [VARIANT=x] [ARCH=sm_86]'
	@echo 'make experiment EXP=name    run and plot it [QUICK=1] [OUT=dir] [RESUME=1] [VARIANT=x] [BACKEND=emu]'
	@echo 'make real-data              fetch and build the arrays of EXP=real_data'
	@echo 'make real-tables            the same for the CSV files of EXP=real_tables'
	@echo 'make submit EXP=name SHARDS=8   the same as a Slurm job array'
	@echo 'make new-variant NAME=x OP=sort   write a working variant to start from [WRAP=1]'
	@echo 'make verify [VARIANT=x]     the suite, the ladder and the search, on each backend [QUICK=1] [EFFORT=5] [BACKEND=emu]'
	@echo 'make verify KEY=hit.cuh     the same, or an experiment, for a key type and comparator of your own'
	@echo 'make verify-others          the same for sorts from Thrust, FlashInfer, Triton and NumPy'
	@echo 'make races | make sanitize  the suite under the race checker, or compute-sanitizer [VARIANT=x]'
	@echo 'make tune                   measure which variant auto should take on this GPU'
	@echo 'make tune-peers             measure which of their forms the CUB peers should take'
	@echo 'make time-python            time sortlab.sort and sortlab.top_k from Python, beside PyTorch'
	@echo 'make figures                redraw paper/figures from paper/data, or a run of yours [RUN=dir]'
	@echo 'make publish RUN=dir        make a verified GPU run the recorded one'
	@echo 'make paper                  build the report'
	@echo 'make install PREFIX=dir | make dist'
	@echo 'make test | make test-quick the tests; those that take three minutes together'
	@echo 'make lint | make test-cuda-builds   the linters; compiling for CUDA and checking launches, with no GPU'
	@echo 'make mutants | make fuzz | make test-ptx | make false-alarms | make test-slurm | make test-install   the long checks'
	@echo 'make format | make clean    reformat the sources; delete build/ and nothing else'
	@echo 'Variables: ARCH=sm_80,sm_90  CCCL=dir  FLASHINFER=dir  NVCC=path  BUILD=dir  PYTHON=path  V=1'
