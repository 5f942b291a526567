# Builds variants that live outside the checkout, against the installed sortlab. In their folder:
#
#   make -f "$(pkg-config --variable=makefile sortlab)" new-variant NAME=mine OP=sort
#   make -f "$(pkg-config --variable=makefile sortlab)" mine.emu.so mine.cuda.so
#   sortlab verify --backend emu --load mine.emu.so --variant mine
SORTLAB_SHARE := $(dir $(lastword $(MAKEFILE_LIST)))..
SORTLAB_INCLUDES := -I$(SORTLAB_SHARE)/../../include -I$(SORTLAB_SHARE)/../../include/sortlab
NVCC ?= nvcc
ARCH ?= @ARCH@
# Otherwise the loader gives all libraries one copy of each inline constant of a name, even if they differ.
OWN_CONSTANTS := -fno-gnu-unique
export NAME OP
.DELETE_ON_ERROR:
.PHONY: all new-variant

all: $(patsubst %.cu,%.emu.so,$(wildcard *.cu)) $(if $(shell command -v $(NVCC)),$(patsubst %.cu,%.cuda.so,$(wildcard *.cu)))

new-variant:
	@$(SORTLAB_SHARE)/mk/new-variant.sh "$$NAME" "$$OP" .

%.emu.so: %.cu $(wildcard *.cuh)
	$(CXX) -std=c++17 -O1 -g1 -fno-strict-aliasing -fPIC $(OWN_CONSTANTS) -shared -Wl,-Bsymbolic $(SORTLAB_INCLUDES) $(CXXFLAGS) -o $@ -x c++ $<

# Twice: the second build counts comparisons.
%.cuda.so: %.cu $(wildcard *.cuh)
	$(NVCC) -std=c++17 -O3 -arch=$(ARCH) -Xcompiler=-fPIC,$(OWN_CONSTANTS) $(SORTLAB_INCLUDES) $(NVCCFLAGS) -c -o $*.timed.o $<
	$(NVCC) -std=c++17 -O3 -arch=$(ARCH) -Xcompiler=-fPIC,$(OWN_CONSTANTS) $(SORTLAB_INCLUDES) $(NVCCFLAGS) -DSORTLAB_COUNTING -c -o $*.counting.o $<
	$(NVCC) -arch=$(ARCH) -shared -Xlinker=-Bsymbolic -o $@ $*.timed.o $*.counting.o
	@rm $*.timed.o $*.counting.o
