# Builds variants that live outside the checkout, against the installed sortlab. In their folder:
#
#   make -f "$(pkg-config --variable=makefile sortlab)" new-variant NAME=mine OP=sort
#   make -f "$(pkg-config --variable=makefile sortlab)" mine.emu.so mine.ptx.so mine.cuda.so
#   sortlab verify --backend emu --load mine.emu.so --variant mine
#
# With KEY=FILE, a plugin is for that key, and also has sortlab's variants that take any key, or those in VARIANT=a,b.
SORTLAB_SHARE := $(dir $(lastword $(MAKEFILE_LIST)))..
SORTLAB_INCLUDES := -I$(SORTLAB_SHARE)/../../include -I$(SORTLAB_SHARE)/../../include/sortlab
NVCC ?= nvcc
ARCH ?= @ARCH@
include $(SORTLAB_SHARE)/mk/arch.mk
# Otherwise the loader gives all libraries one copy of each inline constant of a name, even if they differ.
OWN_CONSTANTS := -fno-gnu-unique
include $(SORTLAB_SHARE)/mk/key_variable.mk
export NAME OP WRAP
.DELETE_ON_ERROR:
.PHONY: all new-variant FORCE

all: $(patsubst %.cu,%.emu.so,$(wildcard *.cu)) $(if $(shell command -v $(NVCC)),$(patsubst %.cu,%.cuda.so,$(wildcard *.cu)))

new-variant:
	@$(SORTLAB_SHARE)/mk/new-variant.sh "$$NAME" "$$OP" .

EMULATE = $(CXX) -std=c++17 -O1 -g1 -fsanitize-coverage=trace-pc,trace-cmp -fno-strict-aliasing -fPIC $(OWN_CONSTANTS) $(SORTLAB_INCLUDES) $(CXXFLAGS)
# The ptx backend brings a CUDA runtime of its own.
OPTIONS_ptx = -arch=$(subst sm_,compute_,$(ARCH)) -lineinfo -Xfatbin=-compress=false
OPTIONS_cuda = $(TARGETS)
# $(call COMPILE,BACKEND,OBJECT)
COMPILE = $(SORTLAB_SHARE)/mk/compile.sh $< $2 '$(CXX)' $(NVCC) -std=c++17 -O3 -Xcompiler=-fPIC,$(OWN_CONSTANTS) $(OPTIONS_$1) $(SORTLAB_INCLUDES) $(NVCCFLAGS)

ifeq ($(KEY),)

# A plugin that was built for a key is out of date.
$(shell grep -ls sortlab_user_key *.emu.so *.ptx.so *.cuda.so): FORCE

%.emu.so: %.cu $(wildcard *.cuh)
	$(EMULATE) -shared -Wl,-Bsymbolic -o $@ -x c++ $<

# A file that compares has a second build, which counts its comparisons.
compile = rm -f $*.$1.*.o && $(call COMPILE,$1,$*.$1.timed.o) && \
  { ! grep -q SORTLAB_COMPARES $(filter-out FORCE,$^) || $(call COMPILE,$1,$*.$1.counting.o) -DSORTLAB_COUNTING; }

%.ptx.so: %.cu $(wildcard *.cuh)
	$(call compile,ptx)
	$(CXX) -shared -Wl,-Bsymbolic,--defsym=sortlab_built_for_ptx=1 -o $@ $*.ptx.*.o
	@rm $*.ptx.*.[od]

%.cuda.so: %.cu $(wildcard *.cuh)
	$(call compile,cuda)
	$(NVCC) $(TARGETS) -shared -Xlinker=-Bsymbolic -o $@ $*.cuda.*.o
	@rm $*.cuda.*.[od]

else

MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
show = @echo '  $(or $2,$<)';
vpath algos/%.cu $(SORTLAB_SHARE)
SORTLAB_INCLUDES += -I$(SORTLAB_SHARE)/algos
KEY_HOME := $(SORTLAB_SHARE)
KEY_BUILD := .sortlab-key
KEY_HOST_FLAGS = $(SORTLAB_INCLUDES) $(CXXFLAGS)
KEY_COMPILE_emu = $(EMULATE) -MMD -MP -c -o $@ -x c++ $<
KEY_COMPILE_ptx = $(call COMPILE,ptx,$@)
KEY_COMPILE_cuda = $(call COMPILE,cuda,$@)
include $(SORTLAB_SHARE)/mk/key.mk

.SECONDARY:
OURS := $(call in_key_home,find algos -name '*.cu')
OURS := $(call key_files,$(OURS),$(call in_key_home,echo 'any $(subst ','\'',$(or $(value VARIANT),all))' | mk/variant-files.sh $(OURS)))
define key_plugin
%.$1.so: $(call key_objects,$1,%.cu $(OURS)) FORCE
	$$(call show,LINK,$$@) $$(KEY_LINK_$1)
# Where there is no such .cu file, the plugin has only sortlab's variants.
key.$1.so: $(call key_objects,$1,$(wildcard key.cu) $(OURS)) FORCE
	$$(call show,LINK,$$@) $$(KEY_LINK_$1)
endef
$(foreach backend,emu ptx cuda,$(eval $(call key_plugin,$(backend))))

endif
