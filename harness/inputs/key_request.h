// Which keys to generate.
#ifndef INPUTS_KEY_REQUEST_H
#define INPUTS_KEY_REQUEST_H

#include "case/distribution.h"
#include "sortlab.h"

typedef struct key_request {
  distribution dist;
  double parameter;
  sortlab_key type;
  int64_t rows, n;
  uint64_t seed;
  uint64_t palette_seed; // picks the few keys or clusters of a distribution that has such
} key_request;

#endif
