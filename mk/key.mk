# With KEY=FILE, variants are compiled again for the key that the file defines, and linked into a plugin.
# The including makefile sets KEY_HOME, the folder that holds algos/; KEY_BUILD, for the objects; and KEY_COMPILE_emu,
# KEY_COMPILE_ptx and KEY_COMPILE_cuda, which compile $< to $@.
KEY_FLAGS = -DSORTLAB_USER_KEY -I$(KEY_BUILD)
KEY_HEADER := $(KEY_BUILD)/sortlab_user_key.cuh
in_key_home = $(shell cd '$(KEY_HOME)' && $1)

# $(call key_files,FILES,WANTED FILES): those of the wanted that take any key, and what they need in order to link.
key_files = $(call in_key_home,CXX='$(CXX) -DSORTLAB_USER_KEY' mk/needed-files.sh '$1' $$(mk/key-files.sh $2))
# $(call key_objects,BACKEND,FILES). The emulator has no peers, and counts without a second build.
key_objects = $(KEY_BUILD)/describe.o $(if $(filter emu,$1),$(patsubst %.cu,$(KEY_BUILD)/$1/%.o,$(filter-out algos/peers/%,$2)),\
  $(foreach kind,.o .counting.o,$(2:%.cu=$(KEY_BUILD)/$1/%$(kind))))

$(KEY_HEADER): FORCE
	@$(KEY_HOME)/mk/name-key.sh $@

# It is built first, so that a mistake in the key's file is reported once.
$(KEY_BUILD)/describe.o: algos/core/keys/describe.cu $(KEY_HEADER)
	$(call show,KEY,$@) $(CXX) -std=c++17 -O2 -fPIC -fno-gnu-unique $(KEY_FLAGS) $(KEY_HOST_FLAGS) -MMD -MP -c -o $@ -x c++ $<

define key_rules
$(KEY_BUILD)/$1/%.o: %.cu $(KEY_BUILD)/describe.o $(KEY_BUILD)/$1/flags
	@mkdir -p $$(@D)
	$$(call show,KEY,$$< ($1)) $$(KEY_COMPILE_$1) $$(KEY_FLAGS)
$(KEY_BUILD)/$1/%.counting.o: %.cu $(KEY_BUILD)/describe.o $(KEY_BUILD)/$1/flags
	@mkdir -p $$(@D)
	$$(call show,KEY,$$< ($1, counting)) $$(KEY_COMPILE_$1) $$(KEY_FLAGS) -DSORTLAB_COUNTING
$(KEY_BUILD)/$1/flags: FORCE
	@mkdir -p $$(@D) && settings='$$(ARCH) $$(ALL_ARCHS) $$(CXX) $$(NVCC) $$(CXXFLAGS) $$(NVCCFLAGS) $$(CCCL) $$(SANITIZE)' && \
	  if [ "$$$$settings" != "$$$$(cat $$@ 2>/dev/null)" ]; then echo "$$$$settings" >$$@; fi
endef
$(foreach backend,emu ptx cuda,$(eval $(call key_rules,$(backend))))

KEY_LINK_emu = $(CXX) -shared -Wl,-Bsymbolic -o $@ $(filter %.o,$^)
KEY_LINK_ptx = $(KEY_LINK_emu) -Wl,--defsym=sortlab_built_for_ptx=1
KEY_LINK_cuda = $(NVCC) $(TARGETS) -shared -Xlinker=-Bsymbolic -o $@ $(filter %.o,$^)

-include $(shell find $(wildcard $(KEY_BUILD)) /dev/null -name '*.d')
