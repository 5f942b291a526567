# The Python package's extension module, for the Python that PYTHON names. Asking that Python takes time, so only the
# make that `make python` starts does so.
.PHONY: python binding
BINDING_SOURCES := $(wildcard python/binding/*.cpp)

python:
	+@python=$$($(PYTHON_WITH) nanobind) && $(MAKE) binding BINDING_PYTHON="$$python"

ifdef BINDING_PYTHON
ask_python = $(shell '$(BINDING_PYTHON)' -c 'import nanobind, sysconfig; print($1)')
NANOBIND := $(call ask_python,nanobind.__path__[0])
PYTHON_HEADERS := $(call ask_python,sysconfig.get_path("include"))
BINDING := $(BUILD)/_sortlab$(call ask_python,sysconfig.get_config_var("EXT_SUFFIX"))
BINDING_FLAGS = -std=c++17 -O2 -DNDEBUG -fPIC -fvisibility=hidden -fno-strict-aliasing -Ialgos -Iharness \
                $(addprefix -isystem ,'$(NANOBIND)/include' '$(NANOBIND)/ext/robin_map/include' '$(PYTHON_HEADERS)')
ifeq ($(shell test -e '$(PYTHON_HEADERS)/Python.h' && echo yes),)
$(error the Python package needs Python's headers, which are not in $(PYTHON_HEADERS); on Debian, install python3-dev)
endif

binding: $(BINDING)
	@:
$(BINDING): $(BINDING_SOURCES) algos/sortlab.h algos/core/contract.h
	@mkdir -p $(@D)
	$(call show,CXX,$@) $(CXX) $(BINDING_FLAGS) $(WARNINGS) -shared -s -o $@.$$$$ $(BINDING_SOURCES) \
	  '$(NANOBIND)/src/nb_combined.cpp' -ldl -pthread && mv $@.$$$$ $@
endif
