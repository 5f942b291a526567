// A backend's write_spans and check_spans, for spans in host memory.
#ifndef CPU_SPANS_H
#define CPU_SPANS_H

#include "backends/backend.h"

void write_host_spans(const span *spans, int count);
mismatch check_host_spans(const span *spans, int count);

#endif
