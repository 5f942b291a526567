# The plugins that KEY=FILE builds in the checkout, and that `--key user` loads.
KEY_HOME := .
KEY_BUILD := $(BUILD)/key
KEY_HOST_FLAGS = $(WARNINGS) $(EMU_INCLUDES)
KEY_COMPILE_emu = $(emulate) -fno-gnu-unique
KEY_COMPILE_ptx = $(call compile,$(ANY_NVCC) $(PTX_OPTIONS) -Xcompiler=-fno-gnu-unique)
KEY_COMPILE_cuda = $(call compile,$(NVCC) $(CUDA_OPTIONS) $(CUB_INCLUDES) -Xcompiler=-fno-gnu-unique)
include mk/key.mk

ifneq ($(and $(VARIANT),$(filter verify,$(MAKECMDGOALS)),$(filter-out none,$(WANTED_FOR_KEY))),)
ifeq ($(shell mk/key-files.sh $(filter-out none,$(WANTED_FOR_KEY))),)
$(error $(VARIANT) does not promise SORTLAB_ANY_KEY, so it cannot be built for a KEY; see docs/own_keys.md)
endif
endif

# As a backend's library does, a plugin keeps the variants that were built for it before.
wanted_for_key = $(if $(WANTED_FOR_KEY),$(filter $(WANTED_FOR_KEY),$(KERNEL_FILES)) $(call built_in,$(KEY_BUILD)/$1,$(KERNEL_FILES)),$(KERNEL_FILES))
define key_plugin
$1: $(KEY_BUILD)/$1.so
$(KEY_BUILD)/$1.so: $(call key_objects,$1,$(call key_files,$(KERNEL_FILES),$(call wanted_for_key,$1))) FORCE | $(if $(filter ptx,$1),$(HAS_NVCC))
	$$(call show,LINK,$$@) $$(KEY_LINK_$1)
endef
$(foreach backend,emu ptx cuda,$(eval $(call key_plugin,$(backend))))
