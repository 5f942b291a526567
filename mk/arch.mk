# ARCH may be a list, with commas or spaces. Whatever runs as one GPU, such as the ptx backend, takes the first.
comma := ,
ALL_ARCHS := $(strip $(subst $(comma), ,$(ARCH)))
override ARCH := $(firstword $(ALL_ARCHS))
# Each gets PTX too, so that a GPU which is newer than it, but not in the list, is served.
gencode = -gencode=arch=compute_$1,code=sm_$1 -gencode=arch=compute_$1,code=compute_$1
TARGETS := $(if $(word 2,$(ALL_ARCHS)),$(foreach arch,$(ALL_ARCHS),$(call gencode,$(arch:sm_%=%))),-arch=$(ARCH))
