// Inputs that are built against the heuristics of our own sorts.
#ifndef INPUTS_ADVERSARIES_H
#define INPUTS_ADVERSARIES_H

#include "base/memory.h"
#include "inputs/key_request.h"

void fill_with_adversary(const key_request *r, array keys);

#endif
