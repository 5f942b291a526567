# The corpus of experiments/real_data.ini, which names this folder. Only making sources/ needs a network, and its last
# file marks it as whole.
.PHONY: real-data
CORPUS := build/real-data

real-data: $(CORPUS)/ready
$(CORPUS)/ready: tools/real_data/expand.py | $(CORPUS)/sources/tpchgen.whl
	@python=$$($(PYTHON_WITH) numpy pyarrow) && "$$python" -B $< $(CORPUS)/sources $(CORPUS) && touch $@
$(CORPUS)/sources/tpchgen.whl:
	@python=$$($(PYTHON_WITH) pip numpy torch transformers) && "$$python" -B tools/real_data/fetch.py $(@D)

ifeq ($(basename $(notdir $(EXP))),real_data)
experiment submit: real-data
endif
