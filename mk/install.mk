# Installing, and the source tarball. An installed tree finds its parts by relative paths, so it can be moved.
.PHONY: install dist

VERSION := 2.0
PREFIX ?= /usr/local
override PREFIX := $(value PREFIX)
export PREFIX DESTDIR
CUDA_HOME_OF_NVCC = $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)

# With nvcc, the CUDA side is built even without a GPU, as on the login node of a cluster.
install: emu $(if $(NVCC),cuda $(BUILD)/libsortlab.so $(BUILD)/libsortlab_ptx.so)
	@mk/install.sh $(BUILD) $(VERSION) '$(ALL_ARCHS)' '$(if $(NVCC),$(CUDA_HOME_OF_NVCC))'

SHIPPED := .ci .github .clang-format .clang-tidy .gitignore CHANGELOG.md CONTRIBUTING.md LICENSE Makefile README.md pyproject.toml \
           algos docs examples experiments harness mk paper plots python ref templates tests tools
DIST := sortlab-$(VERSION)

dist: $(BUILD)/version.h
	@rm -rf $(BUILD)/dist && mkdir -p $(BUILD)/dist/$(DIST)
	@tar -c --exclude=__pycache__ $(foreach kind,pdf json csv tex md,--exclude='paper/figures/*.$(kind)') $(SHIPPED) | tar -x -C $(BUILD)/dist/$(DIST)
	@cp $(BUILD)/version.h $(BUILD)/dist/$(DIST)/mk/version.h
	@tar -czf $(BUILD)/$(DIST).tar.gz --sort=name --owner=0 --group=0 --numeric-owner -C $(BUILD)/dist $(DIST)
	@rm -rf $(BUILD)/dist
	@echo 'wrote $(BUILD)/$(DIST).tar.gz'
