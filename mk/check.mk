# Tests and linters. They fetch what they lack into $(BUILD), without root.
.PHONY: test test-packages test-quick run-tests test-cuda-builds sanitized race-builds races wrong-variants lint lint-format lint-tidy lint-python format
.PHONY: mutants sanitize false-alarms fuzz test-slurm test-install test-launches cuda-compiles
.PHONY: ptx-sample record-forms test-ptx ptx-speed verify-others

PYTHON_WITH = SORTLAB_VENV='$(abspath $(BUILD))/venv' plots/python-with
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/c/%.o,$(wildcard tests/unit/*.c))
CUNIT ?= $(BUILD)/cunit

$(CUNIT)/ready:
	@mk/find-cunit.sh '$(CC)' $(CUNIT)

$(UNIT_OBJECTS): DEFINES = -isystem $(CUNIT)/include
$(UNIT_OBJECTS): | $(CUNIT)/ready
$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out $(BUILD)/c/harness/cli/%,$(HARNESS_OBJECTS))
	$(call show,LINK,$@) $(CC) $(C_FLAGS) -o $@ $^ -L$(CUNIT)/lib -Wl,-rpath,'$(abspath $(CUNIT))/lib' -lcunit -lm -ldl

# The direct tests of algos/block/, algos/device/ and algos/sortlab/.
PIECES := $(basename $(notdir $(wildcard tests/pieces/*.cu)))
$(PIECES:%=$(BUILD)/pieces-emu/%): $(BUILD)/pieces-emu/%: $(BUILD)/emu/tests/pieces/%.o $(BUILD)/libsortlab_emu.so
	@mkdir -p $(@D)
	$(call show,LINK,$@) $(CXX) $(EMU_FLAGS) -o $@ $< -L$(BUILD) -lsortlab_emu -Wl,-rpath,'$$ORIGIN/..'
$(PIECES:%=$(BUILD)/pieces-cuda/%): $(BUILD)/pieces-cuda/%: $(BUILD)/cuda/tests/pieces/%.o $(SHARED_KERNELS:%.cu=$(BUILD)/cuda/%.o)
	@mkdir -p $(@D)
	$(call show,LINK,$@) $(NVCC) $(TARGETS) -o $@ $^

sanitized:
	@$(MAKE) emu $(BUILD)/sanitized/unit-tests $(addprefix $(BUILD)/sanitized/pieces-emu/,$(PIECES)) BUILD=$(BUILD)/sanitized CUNIT=$(CUNIT) SANITIZE=1 \
	  KEY=tests/keys/padded.cuh

ONLY_WRONG_VARIANTS := OUR_VARIANTS=tests/wrong_variants.cu SHARED_KERNELS= PEERS=
# $(call emulator_in,FOLDER) makes another emulator, beside a copy of the program.
emulator_in = mkdir -p $(BUILD)/$1 && cp -p $(PROGRAMS) $(BUILD)/$1 && $(MAKE) $(BUILD)/$1/libsortlab_emu.so BUILD=$(BUILD)/$1
wrong-variants: $(PROGRAMS)
	+@$(call emulator_in,wrong) $(if $(filter cuda,$(BACKEND)),$(BUILD)/wrong/libsortlab_cuda.so) $(ONLY_WRONG_VARIANTS)
	+@$(call emulator_in,subtle) OUR_VARIANTS='$(wildcard tests/subtle/*.cu)' SHARED_KERNELS= PEERS=
	+@$(call emulator_in,searched) OUR_VARIANTS='$(wildcard tests/search/*.cu)' SHARED_KERNELS= PEERS=
	+@$(call emulator_in,clocked) OUR_VARIANTS=tests/timing/cheats.cu EXTRA_EMU_SOURCES=tests/timing/scripted_clock.c \
	  SHARED_KERNELS= PEERS=
	+@$(call emulator_in,wrong-races) RACES=1 $(ONLY_WRONG_VARIANTS)

race-builds: $(PROGRAMS)
	+@$(call emulator_in,races) RACES=1

races: race-builds
	@$(if $(LOAD),$(error the race checker must compile the variant itself; give its source as EXTRA_VARIANTS=file.cu))
	$(BUILD)/races/sortlab verify --backend emu $(or $(call option,EFFORT,--effort),--effort 0) $(call flag,QUICK,--quick) $(call option,VARIANT,--variant)

# One variant of each family. A variant's list is kept once it is whole, so an interrupted run goes on from there.
MUTATED := warp_merge_skip merge_sort_skip radix_one_pass radix_msd sample_sort segmented_classes compare_rows \
           group_maxima merge_path partition_dual
MUTANTS := $(BUILD)/mutants/count$(or $(COUNT),30)-seed$(or $(SEED),1)-effort$(firstword $(subst :, ,$(EFFORT)) 20)
mutants: $(MUTATED:%=$(MUTANTS)/%.txt)
	@cut -d' ' -f1 $^ | sort | uniq -c && echo 'the mutants are listed in $(MUTANTS)'
$(MUTANTS)/%.txt: tools/mutants.sh $(PROGRAMS) $(BUILD)/libsortlab_emu.so | $(BUILD)/libsortlab_ptx.so
	@mkdir -p $(@D)
	@tools/mutants.sh $(BUILD) $(ARCH) $(filter %/$*.cu,$(OUR_VARIANTS)) $(or $(COUNT),30) $(or $(SEED),1) "$${EFFORT:-20}" >$@

sanitize: cuda
	@tools/sanitize.sh $(BUILD) $(call option,VARIANT,)

$(BUILD)/slowed.so: $(BUILD)/cuda/tests/slowed.o
	$(call show,LINK,$@) $(NVCC) -arch=$(ARCH) -shared -o $@ $^

$(BUILD)/library-calls: $(BUILD)/cuda/tests/gpu/library_calls.o $(BUILD)/libsortlab.so
	$(call show,LINK,$@) $(NVCC) -arch=$(ARCH) -o $@ $< -L$(BUILD) -lsortlab -lcuda -Xlinker=-rpath='$(abspath $(BUILD))'
	@ln -sf libsortlab.so $(BUILD)/libsortlab.so.1

$(BUILD)/cmake-example: $(BUILD)/libsortlab.so $(wildcard mk/cmake/* examples/*)
	@tests/cmake-example.sh $(BUILD) $(NVCC) && touch $@

$(BUILD)/variants-link-alone: $(BUILD)/libsortlab_cuda.so mk/needed-files.sh
	@tests/needed-files.sh $(BUILD)/cuda $(KERNEL_FILES) && touch $@

false-alarms: cuda $(BUILD)/slowed.so
	@tools/false-alarms.sh $(BUILD) "$${OUT:-results/false-alarms-$$(date +%Y%m%d-%H%M%S)}"

# The readers end the program on bad input. tests/fuzz/readers.c takes over exit and the heap to go on after that.
FUZZ_CC ?= $(firstword $(shell command -v clang-14) clang)
FUZZ_SECONDS ?= 60
FUZZ_WRAPS := $(addprefix -Xlinker --wrap=,exit malloc calloc realloc strdup free)
$(BUILD)/fuzz/readers: tests/fuzz/readers.c $(filter-out harness/cli/%,$(HARNESS_SOURCES)) \
                       $(wildcard harness/*/*.h harness/backends/ptx/read/*) $(BUILD)/version.h
	@mkdir -p $(@D)
	$(call show,CC) $(FUZZ_CC) -std=c11 -D_GNU_SOURCE -O1 -g -fno-builtin -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	  $(C_INCLUDES) $(FUZZ_WRAPS) -o $@ $(filter %.c,$^) -lm

fuzz: $(addprefix fuzz/,ini axis npy text results ptx)
fuzz/%: $(BUILD)/fuzz/readers
	@mkdir -p $(BUILD)/fuzz/$*
	@READER=$* $< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 -detect_leaks=0 -close_fd_mask=3 \
	  -artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/$* tests/fuzz/$* >$(BUILD)/fuzz/$*.log 2>&1 || \
	  { tail -n 40 $(BUILD)/fuzz/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(BUILD)/fuzz/$*.log)"

# PyTorch is a download of several gigabytes, so it is fetched only with TORCH=1.
PYTHON_FOR_TESTS = $(PYTHON_WITH) pytest pytest-xdist numpy matplotlib plotly selenium cloudpickle $(call flag,TORCH,torch)
PYTEST = python=$$($(PYTHON_FOR_TESTS)) && BUILD=$(BUILD) BACKEND=$(BACKEND) MAKEFLAGS= "$$python" -B -m pytest

# Fetched while the rest compiles.
test-packages:
	@$(PYTHON_FOR_TESTS) >/dev/null

test-slurm: emu
	@$(PYTEST) tests/long/test_slurm.py $(PYTEST_ARGS)

test-install:
	@$(PYTEST) tests/long/test_distribution.py $(PYTEST_ARGS)

# The tests of the ptx backend use a few variants, two plugins, and a program that runs each instruction form.
SAMPLED_FILES := algos/sort/rows/warp_merge_skip.cu algos/partition/partition_resident.cu \
                 algos/partition/partition_two_pass.cu algos/device/merge/merge_kernels.cu algos/merge/merge_path_fused.cu \
                 algos/sort/segmented/segment_per_block.cu algos/sort/radix/radix_one_pass.cu \
                 algos/top_k/group_maxima.cu algos/top_k/radix_select.cu algos/peers/sort/cub_merge_sort.cu
ptx-sample: $(PROGRAMS) $(BUILD)/libsortlab_ptx.so
	@mkdir -p $(BUILD)/sample && cp -p $^ $(BUILD)/sample
	@$(MAKE) $(addprefix $(BUILD)/sample/,ptx/sm_90/variants.so ordinary.so faults.so hopper.so wrapped.so forms) BUILD=$(BUILD)/sample \
	  ARCH=sm_90 PTX_FILES='$(SAMPLED_FILES)'
$(addprefix $(BUILD)/,ordinary.so faults.so hopper.so wrapped.so): $(BUILD)/%.so: $(PTX)/tests/ptx/%.o
	$(call show,LINK,$@) $(CXX) -shared -Wl,-Bsymbolic,--defsym=sortlab_built_for_ptx=1 -o $@ $<
$(BUILD)/%.cuda.so: $(BUILD)/cuda/tests/ptx/%.o
	$(call show,LINK,$@) $(NVCC) $(TARGETS) -shared -Xlinker=-Bsymbolic -o $@ $<
GPU_PLUGINS := $(BUILD)/wrapped.cuda.so $(if $(filter sm_75 sm_8%,$(ALL_ARCHS)),,$(BUILD)/hopper.cuda.so)
$(PTX)/tests/ptx/%.o: KERNEL_INCLUDES += -Iharness -diag-suppress=20054
$(BUILD)/forms: $(PTX)/tests/ptx/forms.o
	$(call show,LINK,$@) $(CXX) -o $@ $< -L$(BUILD) -lsortlab_ptx -Wl,-rpath,'$$ORIGIN'

# Records the answers of the GPU at hand, which must be Hopper or later.
record-forms:
	$(NVCC) -std=c++17 -arch=$(ARCH) -Iharness -o $(BUILD)/forms-on-gpu tests/ptx/forms.cu
	$(BUILD)/forms-on-gpu >tests/ptx/forms_h100.txt

test-ptx: ptx
	@$(SORTLAB) verify --backend ptx --arch $(ARCH) --effort 0 $(call flag,QUICK,--quick)

verify-others: $(PROGRAMS) $(BUILD)/libsortlab_emu.so $(BUILD)/libsortlab_$(if $(filter cuda,$(BACKEND)),cuda,ptx).so
	+@ARCH=$(ARCH) NVCC='$(or $(NVCC),$(abspath $(FETCHED_NVCC)))' tools/verify-others.sh $(BUILD) $(if $(filter cuda,$(BACKEND)),cuda,ptx) $(call option,EFFORT,--effort)

ptx-speed: ptx
	@tools/ptx-speed.sh $(BUILD)/sortlab $(ARCH)

TESTED_BUILDS := test-packages $(if $(NVCC),ptx-sample) emu $(BACKEND) $(if $(filter cuda,$(BACKEND)),$(BUILD)/library-calls $(GPU_PLUGINS) $(PIECES:%=$(BUILD)/pieces-cuda/%)) \
                 sanitized race-builds wrong-variants python
test-cuda-builds: cuda-compiles test-launches

# These kernels never run, so they need no optimising, which is most of nvcc's time. Their PTX stays readable.
UNOPTIMISED = NVCCFLAGS='$(NVCCFLAGS) $(shell $(NVCC) --help | grep -q -- -Ofc && echo -Ofc max)' PACKING=-compress=false
ON_CUDA = $(1)/libsortlab_cuda.so $(1)/slowed.so $(1)/library-calls $(1)/cmake-example $(1)/variants-link-alone
ifeq ($(BACKEND),cuda)
cuda-compiles: $(call ON_CUDA,$(BUILD))
else
cuda-compiles: $(if $(NVCC),test-launches/90)
	+@$(if $(NVCC),$(MAKE) $(call ON_CUDA,$(BUILD)/launches/90) BUILD=$(BUILD)/launches/90 ARCH=sm_90 $(UNOPTIMISED))
endif

# Our variants, linked to the ptx backend's runtime, which checks their launches.
$(BUILD)/c/tests/launches/walk.o: DEFINES = -isystem $(TOOLKIT)/include
$(BUILD)/walk: $(patsubst %.cu,$(BUILD)/cuda/%.o,$(SHARED_KERNELS) $(OUR_VARIANTS)) $(BUILD)/walked/registry.o
	$(call show,LINK,$@) $(CXX) -fopenmp -Wl,--wrap=cudaFuncSetAttribute -o $@ $^ $(WALKER)
$(BUILD)/walked/registry.c: FORCE
	$(call refresh,mk/registry.sh '$(OUR_VARIANTS)' '' '')

# The host code differs before Ampere, and from Hopper on. Code for an older GPU also runs on a newer one.
WALKER = $(PTX_RUNTIME_OBJECTS) $(BUILD)/c/tests/launches/walk.o
GPUS_FOR_75 := 75 120
GPUS_FOR_80 := 80 86 89
GPUS_FOR_90 := 90 100 120
test-launches: $(if $(NVCC),$(addprefix test-launches/,75 80 90))
$(addprefix test-launches/,75 80 90): test-launches/%: $(WALKER)
	@rm -f $(BUILD)/launches/$*/walk
	@$(MAKE) $(BUILD)/launches/$*/walk BUILD=$(BUILD)/launches/$* WALKER='$(WALKER)' \
	  ARCH=$(if $(filter 90,$*),sm,compute)_$* $(UNOPTIMISED)
	@set -e; for gpu in $(GPUS_FOR_$*); do $(BUILD)/launches/$*/walk $$gpu; done

# Compiling for CUDA is slow, so without a GPU that and the check of launches are left to `make test-cuda-builds`.
test: $(TESTED_BUILDS)
	@$(MAKE) run-tests $(if $(filter cuda,$(BACKEND)),test-cuda-builds) TESTED_BUILDS=
	@echo 'make test: everything built and passed'

run-tests: $(TESTED_BUILDS)
	$(BUILD)/sanitized/unit-tests
	@$(PYTEST) --numprocesses=$$(nproc) --dist=loadgroup $(PYTEST_ARGS)

test-quick: $(TESTED_BUILDS)
	@$(MAKE) run-tests TESTED_BUILDS= PYTEST_ARGS="-m 'not slow and not gpu'"

C_SOURCES := $(call below,ref harness tests algos examples,*.[ch])
KERNEL_SOURCES := $(call below,algos examples harness templates tests,*.cu) $(call below,algos templates tests,*.cuh) $(wildcard python/binding/*.cpp plots/page/*.js)
# Each release of clang-format lays code out a little differently.
CLANG_FORMAT ?= $(firstword $(shell command -v clang-format-14) clang-format)
CLANG_TIDY ?= $(firstword $(shell command -v clang-tidy-14) clang-tidy)
CUDA_HEADERS = $(if $(NVCC),$(wildcard $(dir $(realpath $(NVCC)))../include/cuda_runtime_api.h))

lint: lint-format lint-tidy lint-python

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_SOURCES) $(KERNEL_SOURCES)

# Kernels are read as the emulator compiles them. Code that needs CUB is left to nvcc's warnings.
TIDIED := $(filter %.c,$(filter-out $(if $(CUDA_HEADERS),,harness/backends/cuda/% harness/backends/ptx/runtime/% examples/% tests/launches/% algos/%),$(C_SOURCES))) \
          $(SHARED_KERNELS) $(OUR_VARIANTS) $(wildcard examples/sample_sort.cu templates/*.cu tests/pieces/*.cu tests/subtle/*.cu tests/search/*.cu tests/timing/*.cu) tests/wrong_variants.cu
lint-tidy: $(addprefix tidy/,$(TIDIED))
tidy/%.c: $(BUILD)/version.h $(CUNIT)/ready
	$(call show,TIDY,$*.c) $(CLANG_TIDY) --quiet $*.c -- -std=c11 -D_GNU_SOURCE -DKERNEL_FLAGS='""' -DCUB_DIGEST='""' -DPTXAS='""' -DTOOLKIT='""' $(C_INCLUDES) \
	  $(addprefix -isystem ,$(CUNIT)/include $(dir $(CUDA_HEADERS))) -fno-caret-diagnostics
tidy/%.cu:
	$(call show,TIDY,$*.cu) $(CLANG_TIDY) --quiet --checks='-clang-analyzer-*' $*.cu -- -x c++ -std=c++17 $(EMU_INCLUDES) \
	  -fno-caret-diagnostics

lint-python:
	@python=$$($(PYTHON_WITH) ruff mypy matplotlib hatchling) && "$$python" -m ruff check --no-cache && \
	  "$$python" -m ruff format --check --no-cache && "$$python" -m mypy --cache-dir $(BUILD)/mypy

format:
	@$(CLANG_FORMAT) -i $(C_SOURCES) $(KERNEL_SOURCES)
	@python=$$($(PYTHON_WITH) ruff) && "$$python" -m ruff format --no-cache
