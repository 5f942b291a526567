# The corpus of the experiments real_data and real_tables, whose paths fix this folder.
# Only fetching sources/ needs a network. tpchgen.whl is fetched last, so it marks that folder as complete.
.PHONY: real-data real-tables
CORPUS := build/real-data

real-data: $(CORPUS)/ready
$(CORPUS)/ready: tools/real_data/expand.py | $(CORPUS)/sources/tpchgen.whl
	@python=$$($(PYTHON_WITH) numpy pyarrow) && "$$python" -B $< $(CORPUS)/sources $(CORPUS) && touch $@
real-tables: $(CORPUS)/tables-ready
$(CORPUS)/tables-ready: tools/real_data/tables.py tools/real_data/expand.py | $(CORPUS)/sources/tpchgen.whl
	@python=$$($(PYTHON_WITH) numpy pyarrow) && "$$python" -B $< $(CORPUS)/sources $(CORPUS) && touch $@
$(CORPUS)/sources/tpchgen.whl:
	@python=$$($(PYTHON_WITH) pip numpy torch transformers) && "$$python" -B tools/real_data/fetch.py $(@D)

ifeq ($(basename $(notdir $(EXP))),real_data)
experiment submit: real-data
else ifeq ($(basename $(notdir $(EXP))),real_tables)
experiment submit: real-tables
endif
