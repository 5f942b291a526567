# The executable and one shared library for each backend. Variants are found, never listed.
show = $(if $(V),,@printf '  %-5s %s\n' '$1' '$(or $2,$<)';)

ifdef SANITIZE
OPTIMIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
# With the sanitizers' checks, kernels take three times as long to compile at -O1, and run only a fifth faster.
SANITIZED_KERNELS := -Og
endif
# Only the compiler's half of ThreadSanitizer: harness/backends/emu/races.c answers its calls.
ifdef RACES
INSTRUMENT := -fsanitize=thread --param=tsan-instrument-func-entry-exit=0
endif
# What guides the search: harness/backends/emu/hooks.c answers these calls.
ifndef SANITIZE
INSTRUMENT += -fsanitize-coverage=trace-pc,trace-cmp
endif
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers $(if $(WERROR),-Werror)
C_INCLUDES = -Ialgos -Iref -Iharness -I$(BUILD)
C_FLAGS = -std=c11 -D_GNU_SOURCE $(or $(OPTIMIZE),-O2 -g) -fopenmp -fPIC $(WARNINGS) -Wshadow $(if $(RACES),-DCHECK_RACES) $(CFLAGS)
KERNEL_INCLUDES = -Ialgos
EMU_INCLUDES = $(KERNEL_INCLUDES) -Iharness/backends/emu
# Kernels reinterpret shared memory freely, as CUDA allows. -O1 runs them as fast as -O2, and builds faster.
EMU_FLAGS = -std=c++17 $(or $(OPTIMIZE),-O1 -g1) $(SANITIZED_KERNELS) -fno-strict-aliasing -fno-exceptions -fPIC $(CXXFLAGS)
CUDA_FLAGS = -std=c++17 -O3 $(TARGETS) $(NVCCFLAGS)
CUDA_OPTIONS = $(CUDA_FLAGS) $(KERNEL_INCLUDES) -Xcompiler=-fPIC -Xfatbin=$(or $(PACKING),-compress-all) $(if $(WERROR),-Werror=all-warnings)

# Where there is no nvcc, the ptx backend fetches one.
FETCHED_NVCC := $(BUILD)/toolkit/nvidia/cu13/bin/nvcc
ANY_NVCC := $(or $(NVCC),$(FETCHED_NVCC))
TOOLKIT := $(abspath $(dir $(if $(NVCC),$(realpath $(shell command -v $(NVCC))),$(FETCHED_NVCC)))..)

# CCCL may be a checkout of the repository, an install prefix, or the folder that holds cub/.
ifdef CCCL
CUB_FOLDER := $(patsubst %/cub/version.cuh,%,$(firstword $(wildcard \
  $(addsuffix /cub/version.cuh,$(CCCL) $(CCCL)/cub $(CCCL)/include $(CCCL)/include/cccl))))
ifeq ($(CUB_FOLDER),)
$(error CCCL=$(CCCL) holds no cub/version.cuh, directly or under cub/, include/ or include/cccl/)
endif
CUB_INCLUDES := -I$(CUB_FOLDER) $(addprefix -I,$(if $(wildcard $(CCCL)/libcudacxx),$(CCCL)/thrust $(CCCL)/libcudacxx/include))
endif

# FLASHINFER may be its unpacked wheel, its package's folder, or a checkout.
ifdef FLASHINFER
FLASHINFER_FOLDER := $(patsubst %/flashinfer/topk.cuh,%,$(firstword $(wildcard \
  $(addsuffix /flashinfer/topk.cuh,$(FLASHINFER)/flashinfer/data/include $(FLASHINFER)/data/include $(FLASHINFER)/include))))
ifeq ($(FLASHINFER_FOLDER),)
$(error FLASHINFER=$(FLASHINFER) holds no flashinfer/topk.cuh under flashinfer/data/include, data/include or include)
endif
FLASHINFER_INCLUDES := -I$(FLASHINFER_FOLDER)
endif

# $(call below,FOLDERS,PATTERN) lists the files at any depth, less the hidden ones that editors leave.
below = $(sort $(shell find -L $(wildcard $1) /dev/null -name '.*' -prune -o -name '$2' -print))
OPERATIONS := $(basename $(notdir $(wildcard harness/ops/*.c)))
SHARED_KERNELS := algos/device/merge/merge_kernels.cu
OUR_VARIANTS := $(filter-out $(SHARED_KERNELS),$(call below,$(OPERATIONS:%=algos/%),*.cu)) $(EXTRA_VARIANTS)
# Three peers are built only if their headers are there.
CUB_FOLDER ?= $(addprefix $(TOOLKIT)/include,/cccl /)
# So that a run with a patched CUB can be told from one with the stock CUB.
CUB_DIGEST = $(shell mk/cub-facts.sh digest $(CUB_FOLDER))
unless_cub_has = $(if $(wildcard $(addsuffix /cub/device/$1,$(CUB_FOLDER))),,$(wildcard algos/peers/top_k/$2))
HEADERLESS_PEERS := $(call unless_cub_has,device_topk.cuh,cub_top_k.cu) $(call unless_cub_has,device_batched_topk.cuh,cub_batched_top_k.cu) \
                    $(if $(FLASHINFER),,$(wildcard algos/peers/top_k/flashinfer_topk.cu))
ABSENT_PEERS := $(if $(filter 0,$(CUB_PEERS)),$(call below,algos/peers,*.cu),$(HEADERLESS_PEERS))
PEERS := $(filter-out $(ABSENT_PEERS),$(call below,algos/peers,*.cu))
PYTHON_PEERS := torch_sort torch_topk
# A file gets a counting build if it promises to compare, itself or in a header of its family.
COMPARING_HEADERS := $(shell grep -l SORTLAB_COMPARES $(call below,$(OPERATIONS:%=algos/%) algos/peers,*.cuh) /dev/null)
COMPARING := $(shell grep -lF -e SORTLAB_COMPARES $(addprefix -e ,$(notdir $(COMPARING_HEADERS))) $(OUR_VARIANTS) $(PEERS) /dev/null) \
             $(SHARED_KERNELS)
# CUB's headers count as the system's, so the compiler's lists of dependencies leave them out. These objects
# depend on their digest instead.
USING_CUB := $(PEERS) $(shell grep -lE 'include *[<"](cub|thrust)/' $(OUR_VARIANTS) /dev/null)
objects_using_cub = $(foreach kind,.o .counting.o,$(USING_CUB:%.cu=$1/%$(kind)))
KERNEL_FILES := $(SHARED_KERNELS) $(OUR_VARIANTS) $(PEERS)

# `make verify VARIANT=x` and `make experiment` set WANTED to the files of the variants that they name. A library then
# gets only what those need, and what was built for it before. The program sets LACKING to the names of variants that it
# needs. A plugin may call any variant, so LOAD builds them all.
ifneq ($(and $(VARIANT),$(filter verify ptx,$(MAKECMDGOALS))),)
WANTED := none $(shell echo 'any $(subst ','\'',$(VARIANT))' | mk/variant-files.sh $(KERNEL_FILES))
else ifdef LACKING
WANTED := none $(shell echo "any $$LACKING" | mk/variant-files.sh $(KERNEL_FILES))
endif
# With a KEY, the wanted variants go into its plugin instead.
WANTED_FOR_KEY := $(WANTED)
ifneq ($(and $(KEY),$(WANTED)$(filter verify,$(MAKECMDGOALS))),)
override WANTED := none
endif
# A file that has changed since is left out, so that its errors spoil no other variant.
built_in = $(shell for file in $2; do test ! $1/$${file%.cu}.o -nt $$file || echo $$file; done)
needed_of = $(filter $(shell CXX='$(CXX)' mk/needed-files.sh '$2' $(sort $(filter $2,$(WANTED)) $(built_in))),$2)
# $(call files_for,FOLDER OF OBJECTS,FILES)
files_for = $(if $(and $(WANTED),$(if $(LOAD),,partial),$(filter-out $(built_in),$2)),$(needed_of),$2)
EMU_FILES := $(call files_for,$(BUILD)/emu,$(SHARED_KERNELS) $(OUR_VARIANTS))
CUDA_FILES := $(if $(filter cuda,$(BACKEND)),$(call files_for,$(BUILD)/cuda,$(PEERS) $(SHARED_KERNELS) $(OUR_VARIANTS)),$(KERNEL_FILES))
HARNESS_SOURCES := $(wildcard ref/*.c harness/*/*.c) $(BUILD)/operations.c

HARNESS_OBJECTS := $(HARNESS_SOURCES:%.c=$(BUILD)/c/%.o)
EMU_KERNELS := $(patsubst %.cu,$(BUILD)/emu/%.o,$(EMU_FILES))
EMU_OBJECTS := $(EMU_KERNELS) $(BUILD)/emu/registry.o \
               $(patsubst %.c,$(BUILD)/c/%.o,$(wildcard harness/backends/emu/*.c harness/backends/cpu/*.c) $(EXTRA_EMU_SOURCES) \
                 $(addprefix harness/base/,fail.c hash.c map.c memory.c text.c))
# What the cuda and ptx backends share.
CODE_READERS := $(patsubst %.c,$(BUILD)/c/%.o,$(wildcard harness/backends/code/*.c) \
                  $(addprefix harness/base/,fail.c files.c hash.c map.c memory.c text.c))
# These take up to a minute or two each. Started last, they would leave the other cores idle.
SLOW_FILES := algos/peers/% %/segmented_classes.cu %/bitonic_prefix.cu %/radix_msd.cu
SLOWEST_FIRST := $(filter $(SLOW_FILES),$(CUDA_FILES)) $(filter-out $(SLOW_FILES),$(CUDA_FILES))
CUDA_OBJECTS := $(patsubst %.cu,$(BUILD)/cuda/%.o,$(foreach file,$(SLOWEST_FIRST),$(file) $(patsubst %.cu,%.counting.cu,$(filter $(file),$(COMPARING))))) \
                $(BUILD)/cuda/harness/backends/cuda/kernels.o $(BUILD)/cuda/registry.o \
                $(patsubst %.c,$(BUILD)/cuda/%.o,$(wildcard harness/backends/cuda/*.c))

$(BUILD)/sortlab: $(HARNESS_OBJECTS)
	$(call show,LINK,$@) $(CC) $(C_FLAGS) -o $@ $^ -lm -ldl $(LDFLAGS)

# The same program as a library, which Python loads when there are Python peers.
$(BUILD)/libsortlab_harness.so: $(HARNESS_OBJECTS)
	$(call show,LINK,$@) $(CC) $(C_FLAGS) -shared -Wl,-Bsymbolic -o $@ $^ -lm -ldl $(LDFLAGS)

# Our variants alone, for programs.
$(BUILD)/libsortlab.so: $(patsubst %.cu,$(BUILD)/cuda/%.o,$(SHARED_KERNELS) $(OUR_VARIANTS)) $(BUILD)/cuda/algos/load_kernels.o
	$(call show,LINK,$@) $(NVCC) $(TARGETS) -shared -Xlinker=-Bsymbolic,--wrap=__cudaRegisterFunction,-soname=libsortlab.so.1 -o $@ $^

$(BUILD)/libsortlab_emu.so: $(EMU_OBJECTS) | $(BUILD)/settings.mk
	$(call show,LINK,$@) $(CXX) $(EMU_FLAGS) -fopenmp -shared -Wl,-Bsymbolic -o $@ $^ $(LDFLAGS)

# CUPTI is in one of these folders, by the kind of installation.
$(BUILD)/libsortlab_cuda.so: $(CUDA_OBJECTS) $(CODE_READERS) | $(BUILD)/settings.mk
	$(call show,LINK,$@) $(NVCC) $(TARGETS) -shared -Xlinker=-Bsymbolic,--enable-new-dtags -Xcompiler=-fopenmp -o $@ $^ -ldl \
	  $(addprefix -Xlinker=-rpath=$(TOOLKIT)/,lib64 lib extras/CUPTI/lib64)

$(BUILD)/c/%.o: %.c $(BUILD)/c/flags
	@mkdir -p $(@D)
	$(call show,CC) $(CC) $(C_FLAGS) $(C_INCLUDES) $(DEFINES) -MMD -MP -c -o $@ $<

emulate = mk/emulate.sh $< $@ '$(ANY_NVCC) -std=c++17 -arch=$(ARCH) $(KERNEL_INCLUDES) $(CUB_INCLUDES) $(if $(filter $(BUILD)/key/%,$@),$(KEY_FLAGS))' \
  $(CXX) $(EMU_FLAGS) $(INSTRUMENT) $(WARNINGS) -Wno-unknown-pragmas $(EMU_INCLUDES)
$(BUILD)/emu/%.o: %.cu $(BUILD)/emu/flags
	@mkdir -p $(@D)
	$(call show,EMU) $(emulate)

# $(call compile,NVCC AND ITS OPTIONS). Only the variants' files need mk/compile.sh.
compile = $(if $(filter $<,$(KERNEL_FILES)),mk/compile.sh $< $@ '$(CXX)' $1,$1 -MMD -MP -c -o $@ $<)
$(BUILD)/cuda/%.o: %.cu $(BUILD)/cuda/flags
	@mkdir -p $(@D)
	$(call show,NVCC) $(call compile,$(NVCC) $(CUDA_OPTIONS) $(INCLUDES))

# On one thread these three take two minutes or more, while the other cores run out of work. Splitting changes the length
# of no kernel of the first by more than 0.1%, and the second is never timed.
$(addprefix $(BUILD)/cuda/algos/peers/sort/,cub_segmented.o cub_rows.counting.o): private CUDA_OPTIONS += --split-compile=0
# Splitting ptxas alone leaves the machine code as it is.
$(BUILD)/cuda/algos/sort/segmented/segmented_classes.o: private CUDA_OPTIONS += -Xptxas=--split-compile=0

$(BUILD)/cuda/%.counting.o: %.cu $(BUILD)/cuda/flags
	@mkdir -p $(@D)
	$(call show,NVCC,$< (counting)) $(call compile,$(NVCC) $(CUDA_OPTIONS) $(INCLUDES) -DSORTLAB_COUNTING)

# Plain C; nvcc only supplies the path of the CUDA headers.
$(BUILD)/cuda/%.o: %.c $(BUILD)/cuda/flags
	@mkdir -p $(@D)
	$(call show,CC) $(NVCC) -arch=$(ARCH) $(addprefix -Xcompiler=,-std=c11 -D_GNU_SOURCE -fPIC $(WARNINGS)) -O2 \
	  $(C_INCLUDES) -isystem $(TOOLKIT)/extras/CUPTI/include -DTOOLKIT='"$(TOOLKIT)"' \
	  -DKERNEL_FLAGS='"$(strip $(CUDA_FLAGS))"' -DCUB_DIGEST='"$(CUB_DIGEST)"' -MMD -MP -c -o $@ $<

$(BUILD)/%/registry.o: $(BUILD)/%/registry.c $(BUILD)/c/flags harness/backends/backend.h algos/sortlab.h
	$(call show,CC) $(CC) $(C_FLAGS) $(C_INCLUDES) -c -o $@ $<

$(call objects_using_cub,$(BUILD)/cuda): INCLUDES = $(CUB_INCLUDES)
$(BUILD)/%/flashinfer_topk.o: private KERNEL_INCLUDES += $(FLASHINFER_INCLUDES)
$(foreach folder,cuda ptx/$(ARCH),$(BUILD)/$(folder)/algos/peers/top_k/flashinfer_topk.o): $(BUILD)/flashinfer
$(BUILD)/cuda/harness/%.o: INCLUDES = $(CUB_INCLUDES) -Iharness
$(BUILD)/c/harness/backends/emu/backend.o: DEFINES = -DKERNEL_FLAGS='"$(strip $(filter-out -fsanitize=%,$(EMU_FLAGS)))"'
$(BUILD)/c/harness/store/provenance.o: $(BUILD)/version.h
$(call objects_using_cub,$(BUILD)/cuda) $(filter $(BUILD)/cuda/harness/%,$(CUDA_OBJECTS)): $(BUILD)/cuda/cub

# Generated files are rewritten only when their text changes, so they rebuild no more than they must.
refresh = @mkdir -p $(@D); { $1; } > $@.new && if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# The program builds a variant that it lacks with these settings.
SETTINGS := BUILD CCCL FLASHINFER CUB_PEERS NVCC CC CXX CFLAGS CXXFLAGS NVCCFLAGS LDFLAGS WERROR SANITIZE RACES EXTRA_VARIANTS
$(BUILD)/settings.mk: FORCE
	$(call refresh,printf 'override %s\n' 'ARCH = $(ALL_ARCHS)' $(foreach name,$(SETTINGS),'$(name) = $(subst ','\'',$($(name)))'))
$(BUILD)/operations.c: FORCE
	$(call refresh,mk/operations.sh $(OPERATIONS))
# mk/emulate.sh leaves a mark beside the object of each file that only nvcc can compile.
NVCC_ONLY = $(shell for file in $(OUR_VARIANTS:.cu=); do test ! -e $(BUILD)/emu/$$file.o.nvcc-only || echo $$file.cu; done)
$(BUILD)/emu/registry.c: $(EMU_KERNELS) FORCE
	$(call refresh,mk/registry.sh '$(filter-out $(NVCC_ONLY) $(SHARED_KERNELS),$(EMU_FILES))' \
	  '$(NVCC_ONLY) $(PEERS) $(ABSENT_PEERS)' '$(PYTHON_PEERS)' '$(filter-out $(EMU_FILES),$(OUR_VARIANTS))')
$(BUILD)/cuda/registry.c: FORCE
	$(call refresh,mk/registry.sh '$(filter $(CUDA_FILES),$(OUR_VARIANTS) $(PEERS))' '$(ABSENT_PEERS)' \
	  '$(PYTHON_PEERS)' '$(filter-out $(CUDA_FILES),$(OUR_VARIANTS) $(PEERS))')
$(BUILD)/c/flags: FORCE
	$(call refresh,echo '$(CC) $(C_FLAGS)')
$(BUILD)/emu/flags: FORCE
	$(call refresh,echo '$(CXX) $(EMU_FLAGS) $(INSTRUMENT)')
# All objects wait for CUB's digest. If only the peers did, make would start them, the slowest, after all the others.
$(BUILD)/cuda/flags: FORCE | $(BUILD)/cuda/cub
	$(if $(NVCC),,$(error the CUDA backend needs nvcc; put it on PATH or set NVCC=path))
	$(call refresh,echo '$(NVCC) $(CUDA_OPTIONS)')
$(BUILD)/flashinfer: FORCE
	$(call refresh,echo '$(FLASHINFER_INCLUDES)')
$(BUILD)/cuda/cub: FORCE
	$(call refresh,echo '$(CUB_INCLUDES) $(CUB_DIGEST)')
# A tarball has no git, so `make dist` puts this file into it.
$(BUILD)/version.h: FORCE
	@mk/keep-uncommitted.sh $(BUILD)/uncommitted $(EXTRA_VARIANTS)
ifneq ($(wildcard mk/version.h),)
	$(call refresh,cat mk/version.h)
else
	$(call refresh,printf '#define SORTLAB_COMMIT "%s"\n#define SORTLAB_DIRTY "%s"\n' \
	  "$$(test -e .git && git rev-parse -q --verify HEAD 2>/dev/null)" \
	  "$$(if ! test -e .git; then echo null; elif test -n "$$(git status --porcelain -- algos ref harness python experiments mk Makefile 2>&1)"; then echo true; else echo false; fi)")
endif

-include $(shell find $(wildcard $(BUILD)/c $(BUILD)/emu $(BUILD)/cuda $(BUILD)/ptx) /dev/null -name '*.d')
