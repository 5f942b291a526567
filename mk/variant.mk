# Builds variants that live outside the checkout, against the installed sortlab. In their folder:
#
#   make -f "$(pkg-config --variable=makefile sortlab)" new-variant NAME=mine OP=sort
#   make -f "$(pkg-config --variable=makefile sortlab)" mine.emu.so mine.ptx.so mine.cuda.so
#   sortlab verify --backend emu --load mine.emu.so --variant mine
SORTLAB_SHARE := $(dir $(lastword $(MAKEFILE_LIST)))..
SORTLAB_INCLUDES := -I$(SORTLAB_SHARE)/../../include -I$(SORTLAB_SHARE)/../../include/sortlab
NVCC ?= nvcc
ARCH ?= @ARCH@
include $(SORTLAB_SHARE)/mk/arch.mk
# Otherwise the loader gives all libraries one copy of each inline constant of a name, even if they differ.
OWN_CONSTANTS := -fno-gnu-unique
export NAME OP WRAP
.DELETE_ON_ERROR:
.PHONY: all new-variant

all: $(patsubst %.cu,%.emu.so,$(wildcard *.cu)) $(if $(shell command -v $(NVCC)),$(patsubst %.cu,%.cuda.so,$(wildcard *.cu)))

new-variant:
	@$(SORTLAB_SHARE)/mk/new-variant.sh "$$NAME" "$$OP" .

%.emu.so: %.cu $(wildcard *.cuh)
	$(CXX) -std=c++17 -O1 -g1 -fsanitize-coverage=trace-pc,trace-cmp -fno-strict-aliasing -fPIC $(OWN_CONSTANTS) -shared -Wl,-Bsymbolic $(SORTLAB_INCLUDES) $(CXXFLAGS) -o $@ -x c++ $<

# $(call compile,KIND,NVCC OPTIONS). A file that compares has a second build, which counts its comparisons.
COMPILE = $(SORTLAB_SHARE)/mk/compile.sh $< $*.$1.$3.o '$(CXX)' $(NVCC) -std=c++17 -O3 -Xcompiler=-fPIC,$(OWN_CONSTANTS) $2 $(SORTLAB_INCLUDES) $(NVCCFLAGS)
compile = rm -f $*.$1.*.o && $(call COMPILE,$1,$2,timed) && { ! grep -q SORTLAB_COMPARES $^ || $(call COMPILE,$1,$2,counting) -DSORTLAB_COUNTING; }

# For the ptx backend, which brings a CUDA runtime of its own.
%.ptx.so: %.cu $(wildcard *.cuh)
	$(call compile,ptx,-arch=$(subst sm_,compute_,$(ARCH)) -lineinfo -Xfatbin=-compress=false)
	$(CXX) -shared -Wl,-Bsymbolic,--defsym=sortlab_built_for_ptx=1 -o $@ $*.ptx.*.o
	@rm $*.ptx.*.[od]

%.cuda.so: %.cu $(wildcard *.cuh)
	$(call compile,cuda,$(TARGETS))
	$(NVCC) $(TARGETS) -shared -Xlinker=-Bsymbolic -o $@ $*.cuda.*.o
	@rm $*.cuda.*.[od]
