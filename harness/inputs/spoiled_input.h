// Inputs that break the rules which only a device can check.
#ifndef INPUTS_SPOILED_INPUT_H
#define INPUTS_SPOILED_INPUT_H

#include "inputs/input.h"

// Whether it has offsets or a table, or must be sorted.
bool input_can_be_spoiled(const input *in);

// A copy with one, a few or all of its offsets or keys changed. By chance it may still be valid.
input input_spoiled(const input *valid, uint64_t seed);

// What sortlab_buffers.error must hold after a call on this input.
uint64_t input_first_error(const input *in);

#endif
