// Written by `make tune`, which replaces the lines of one architecture; see common/tuning.cuh.
