// Putting the shards of a run together again, as if it had never been split.
#ifndef STORE_SHARDS_H
#define STORE_SHARDS_H

#include "base/files.h"

// Fails unless the folders hold every shard of one run, finished. Returns the first folder that holds one.
const char *shards_join(paths folders, const char *out);

#endif
