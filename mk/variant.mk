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
export NAME OP
.DELETE_ON_ERROR:
.PHONY: all new-variant

all: $(patsubst %.cu,%.emu.so,$(wildcard *.cu)) $(if $(shell command -v $(NVCC)),$(patsubst %.cu,%.cuda.so,$(wildcard *.cu)))

new-variant:
	@$(SORTLAB_SHARE)/mk/new-variant.sh "$$NAME" "$$OP" .

%.emu.so: %.cu $(wildcard *.cuh)
	$(CXX) -std=c++17 -O1 -g1 -fsanitize-coverage=trace-pc,trace-cmp -fno-strict-aliasing -fPIC $(OWN_CONSTANTS) -shared -Wl,-Bsymbolic $(SORTLAB_INCLUDES) $(CXXFLAGS) -o $@ -x c++ $<

# For the ptx backend, which brings a CUDA runtime of its own.
PTX_OPTIONS = -std=c++17 -O3 -arch=$(subst sm_,compute_,$(ARCH)) -lineinfo -Xfatbin=-compress=false -Xcompiler=-fPIC,$(OWN_CONSTANTS)
%.ptx.so: %.cu $(wildcard *.cuh)
	$(NVCC) $(PTX_OPTIONS) $(SORTLAB_INCLUDES) $(NVCCFLAGS) -c -o $*.ptx.timed.o $<
	$(NVCC) $(PTX_OPTIONS) $(SORTLAB_INCLUDES) $(NVCCFLAGS) -DSORTLAB_COUNTING -c -o $*.ptx.counting.o $<
	$(CXX) -shared -Wl,-Bsymbolic,--defsym=sortlab_built_for_ptx=1 -o $@ $*.ptx.timed.o $*.ptx.counting.o
	@rm $*.ptx.timed.o $*.ptx.counting.o

# Twice: the second build counts comparisons.
%.cuda.so: %.cu $(wildcard *.cuh)
	$(NVCC) -std=c++17 -O3 $(TARGETS) -Xcompiler=-fPIC,$(OWN_CONSTANTS) $(SORTLAB_INCLUDES) $(NVCCFLAGS) -c -o $*.timed.o $<
	$(NVCC) -std=c++17 -O3 $(TARGETS) -Xcompiler=-fPIC,$(OWN_CONSTANTS) $(SORTLAB_INCLUDES) $(NVCCFLAGS) -DSORTLAB_COUNTING -c -o $*.counting.o $<
	$(NVCC) $(TARGETS) -shared -Xlinker=-Bsymbolic -o $@ $*.timed.o $*.counting.o
	@rm $*.timed.o $*.counting.o
