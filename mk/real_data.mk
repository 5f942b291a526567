# The corpus of experiments/real_data.ini, whose paths fix this folder. Only fetching sources/ needs a network.
# tpchgen.whl is fetched last, so it marks that folder as complete.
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
