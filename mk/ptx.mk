# The ptx backend: our CUDA runtime, and for each architecture a library of variants that were compiled to PTX.
PTX := $(BUILD)/ptx/$(ARCH)
PTX_FLAGS = -std=c++17 -O3 -arch=$(subst sm_,compute_,$(ARCH)) -lineinfo $(NVCCFLAGS)
PTX_OPTIONS = $(PTX_FLAGS) $(KERNEL_INCLUDES) $(CUB_INCLUDES) -Xcompiler=-fPIC -Xfatbin=-compress=false $(if $(WERROR),-Werror=all-warnings)
PTX_RUNTIME_OBJECTS := $(patsubst %.c,$(BUILD)/c/%.o,$(wildcard harness/backends/ptx/*/*.c harness/backends/cpu/*.c) \
                         $(BUILD)/lacking_calls.c) $(CODE_READERS)
PTX_FILES := $(if $(filter verify ptx,$(MAKECMDGOALS)),$(call files_for,$(PTX),$(KERNEL_FILES)),$(KERNEL_FILES))

# A variant that the emulator cannot compile is verified here, unless a backend was named.
ifeq ($(BACKEND_IS_NAMED)$(if $(VARIANT),$(filter verify,$(MAKECMDGOALS))),verify)
NEEDS_NVCC := $(shell for file in $(firstword $(filter $(WANTED_FOR_KEY),$(OUR_VARIANTS) $(PEERS))); do \
  $(CXX) -std=c++17 -fsyntax-only -w $(EMU_INCLUDES) -x c++ $$file 2>/dev/null || echo yes; done)
endif
PTX_OBJECTS := $(patsubst %.cu,$(PTX)/%.o,$(PTX_FILES)) $(patsubst %.cu,$(PTX)/%.counting.o,$(filter $(COMPARING),$(PTX_FILES)))

HAS_NVCC := $(if $(NVCC),,$(FETCHED_NVCC))
$(FETCHED_NVCC):
	@mk/fetch-nvcc.sh $@

# The interpreter's loops over lanes are worth vectorising. Only the runtime's own names are exported.
$(BUILD)/c/harness/backends/ptx/%.o: DEFINES = -O3 -fno-semantic-interposition -isystem $(TOOLKIT)/include -DPTXAS='"$(TOOLKIT)/bin/ptxas"'
$(filter $(BUILD)/c/harness/backends/ptx/%,$(PTX_RUNTIME_OBJECTS)): | $(HAS_NVCC)
$(BUILD)/libsortlab_ptx.so: $(PTX_RUNTIME_OBJECTS) harness/backends/ptx/exports.map
	$(call show,LINK,$@) $(CXX) $(C_FLAGS) -shared -Wl,-Bsymbolic,--version-script=$(filter %.map,$^) -o $@ $(filter %.o,$^) $(LDFLAGS)

# Each function of the toolkit's runtime gets a weak definition, which reports that we lack it.
$(BUILD)/lacking_calls.c: FORCE | $(HAS_NVCC)
	$(call refresh,echo 'int runtime_lacks(const char *function);'; \
	  sed -n 's/^extern .*CUDARTAPI \(cuda[A-Za-z0-9_]*\)[^A-Za-z0-9_].*/\1/p' $(TOOLKIT)/include/cuda_runtime_api.h | sort -u | \
	  sed 's/.*/__attribute__((weak)) int &(void) { return runtime_lacks("&"); }/')

$(PTX)/variants.so: $(PTX_OBJECTS) $(PTX)/registry.o
	$(call show,LINK,$@) $(CXX) -shared -Wl,-Bsymbolic -o $@ $^ $(LDFLAGS)

$(PTX)/%.o: %.cu $(PTX)/flags
	@mkdir -p $(@D)
	$(call show,PTX) $(call compile,$(ANY_NVCC) $(PTX_OPTIONS))

$(PTX)/%.counting.o: %.cu $(PTX)/flags
	@mkdir -p $(@D)
	$(call show,PTX,$< (counting)) $(call compile,$(ANY_NVCC) $(PTX_OPTIONS) -DSORTLAB_COUNTING)

$(PTX)/registry.c: FORCE | $(HAS_NVCC)
	$(call refresh,mk/registry.sh '$(filter-out $(SHARED_KERNELS),$(PTX_FILES))' \
	  '$(filter-out $(PTX_FILES) $(SHARED_KERNELS),$(KERNEL_FILES)) $(HEADERLESS_PEERS)' '$(PYTHON_PEERS)' && \
	  printf 'const char sortlab_%s[] = "%s";\n' flags '$(strip $(PTX_FLAGS))' cub_digest '$(CUB_DIGEST)' \
	    cub "$$(mk/cub-facts.sh version $(CUB_FOLDER))")
$(PTX)/flags: FORCE | $(HAS_NVCC)
	$(call refresh,echo '$(ANY_NVCC) $(PTX_OPTIONS)')
$(call objects_using_cub,$(PTX)): $(PTX)/cub
$(PTX)/cub: FORCE | $(HAS_NVCC)
	$(call refresh,echo '$(CUB_DIGEST)')
