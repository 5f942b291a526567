// Synthetic models of the keys that applications sort. They copy the shape of such data, and are not samples
// of it.
#ifndef INPUTS_MODELS_H
#define INPUTS_MODELS_H

#include "data/keys.h"
#include "inputs/distributions.h"

// The key at a place among all rows together.
key_pattern model_key(const key_request *request, int64_t item);

#endif
