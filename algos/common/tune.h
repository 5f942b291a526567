#pragma once
#ifndef TUNE_WINDOW
#define TUNE_WINDOW 8
#endif
#ifndef TUNE_RADIX_THREADS
#define TUNE_RADIX_THREADS 256
#endif
#ifndef TUNE_RADIX_4
#define TUNE_RADIX_4 32
#endif
#ifndef TUNE_RADIX_BYTES
#define TUNE_RADIX_BYTES 176
#endif
#ifndef TUNE_RADIX_BLOCKS_4
#define TUNE_RADIX_BLOCKS_4 3
#endif
#ifndef TUNE_RADIX_BLOCKS
#define TUNE_RADIX_BLOCKS 3
#endif
#include <stdlib.h>
inline int tune(const char *name, int fallback) { const char *v = getenv(name); return v ? atoi(v) : fallback; }
