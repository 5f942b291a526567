// Synthetic models of the keys that applications sort. They copy the shape of such data, and are not samples
// of it.
#ifndef INPUTS_MODELS_H
#define INPUTS_MODELS_H

#include "base/memory.h"
#include "inputs/key_request.h"

void fill_with_model(const key_request *request, array keys);

#endif
