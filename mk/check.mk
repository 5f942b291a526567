# Tests and linters. They fetch what they lack into $(BUILD), without root.
.PHONY: test run-tests test-builds sanitized race-builds races wrong-variants lint lint-format lint-tidy lint-python lint-warnings format

PYTHON_WITH = SORTLAB_VENV='$(abspath $(BUILD))/venv' plots/python-with
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/c/%.o,$(wildcard tests/unit/*.c))
CUNIT ?= $(BUILD)/cunit

$(CUNIT)/ready:
	@mk/find-cunit.sh '$(CC)' $(CUNIT)

$(UNIT_OBJECTS): DEFINES = -isystem $(CUNIT)/include
$(UNIT_OBJECTS): | $(CUNIT)/ready
$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out $(BUILD)/c/harness/cli/%,$(HARNESS_OBJECTS))
	$(call show,LINK,$@) $(CC) $(C_FLAGS) -o $@ $^ -L$(CUNIT)/lib -Wl,-rpath,'$(abspath $(CUNIT))/lib' -lcunit -lm -ldl

sanitized:
	@$(MAKE) emu $(BUILD)/sanitized/unit-tests BUILD=$(BUILD)/sanitized CUNIT=$(CUNIT) SANITIZE=1

ONLY_WRONG_VARIANTS := OUR_VARIANTS=tests/wrong_variants.cu SHARED_KERNELS= PEERS=
wrong-variants:
	@$(MAKE) emu $(BACKEND) BUILD=$(BUILD)/wrong $(ONLY_WRONG_VARIANTS)
	@$(MAKE) emu BUILD=$(BUILD)/wrong-races RACES=1 $(ONLY_WRONG_VARIANTS)

race-builds:
	@$(MAKE) emu BUILD=$(BUILD)/races RACES=1

races: race-builds
	$(BUILD)/races/sortlab verify --backend emu $(if $(filter-out 0,$(QUICK)),--quick) $(if $(VARIANT),--variant '$(VARIANT)')

TESTED_BUILDS := emu $(BACKEND) sanitized race-builds wrong-variants
test-builds: $(TESTED_BUILDS) $(if $(NVCC),cuda)

# Without a GPU no test needs the CUDA build, so it goes on beside them.
test: run-tests test-builds
	@echo 'make test: everything built and passed'

run-tests: $(TESTED_BUILDS)
	$(BUILD)/sanitized/unit-tests
	@python=$$($(PYTHON_WITH) pytest numpy matplotlib) && \
	  BUILD=$(BUILD) BACKEND=$(BACKEND) MAKEFLAGS= "$$python" -B -m pytest $(PYTEST_ARGS)

C_SOURCES := $(wildcard ref/*.[ch] harness/*/*.[ch] harness/*/*/*.[ch] tests/unit/*.[ch] algos/*.h)
KERNEL_SOURCES := $(wildcard algos/*/*.cu algos/*/*.cuh harness/*/*/*.cu tests/*.cu)
# Each release of clang-format lays code out a little differently.
CLANG_FORMAT ?= $(firstword $(shell command -v clang-format-14) clang-format)
CLANG_TIDY ?= $(firstword $(shell command -v clang-tidy-14) clang-tidy)
CUDA_HEADERS = $(if $(NVCC),$(wildcard $(dir $(realpath $(NVCC)))../include/cuda_runtime_api.h))

lint: lint-format lint-tidy lint-python lint-warnings

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_SOURCES) $(KERNEL_SOURCES)

# Kernels are read as the emulator compiles them. Code that needs CUB is left to nvcc's warnings.
TIDIED := $(filter %.c,$(filter-out $(if $(CUDA_HEADERS),,harness/backends/cuda/%),$(C_SOURCES))) \
          $(SHARED_KERNELS) $(OUR_VARIANTS) $(wildcard tests/*.cu)
lint-tidy: $(addprefix tidy/,$(TIDIED))
tidy/%.c: $(BUILD)/version.h $(CUNIT)/ready
	$(call show,TIDY,$*.c) $(CLANG_TIDY) --quiet $*.c -- -std=c11 -D_GNU_SOURCE -DKERNEL_FLAGS='""' $(C_INCLUDES) \
	  $(addprefix -isystem ,$(CUNIT)/include $(dir $(CUDA_HEADERS))) -fno-caret-diagnostics
tidy/%.cu:
	$(call show,TIDY,$*.cu) $(CLANG_TIDY) --quiet --checks='-clang-analyzer-*' $*.cu -- -x c++ -std=c++17 $(EMU_INCLUDES) \
	  -fno-caret-diagnostics

lint-python:
	@python=$$($(PYTHON_WITH) ruff mypy matplotlib) && "$$python" -m ruff check --no-cache && \
	  "$$python" -m ruff format --check --no-cache && "$$python" -m mypy --cache-dir $(BUILD)/mypy

# In a folder of its own, unless the usual one is built that way already.
lint-warnings: $(CUNIT)/ready
	@$(MAKE) test-builds WERROR=1 CUNIT=$(CUNIT) $(if $(WERROR),,BUILD=$(BUILD)/lint)

format:
	@$(CLANG_FORMAT) -i $(C_SOURCES) $(KERNEL_SOURCES)
	@python=$$($(PYTHON_WITH) ruff) && "$$python" -m ruff format --no-cache
