# An environment may well have a KEY that means something else, so there it counts only if it names a header.
override KEY := $(if $(or $(filter command,$(origin KEY)),$(if $(LACKING),,$(filter %.cuh %.h %.hpp,$(value KEY)))),$(value KEY))
export KEY
