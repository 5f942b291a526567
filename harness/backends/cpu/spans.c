#include "backends/cpu/spans.h"

#include <string.h>

void write_host_spans(const span *spans, int count, int replicas) {
  for (int replica = 0; replica < replicas; ++replica)
    for (const span *s = spans; s < spans + count; ++s)
      if (s->source)
        memcpy(s->at + replica * s->stride, s->source, s->bytes);
      else
        memset(s->at + replica * s->stride, s->fill, s->bytes);
}

mismatch check_host_spans(const span *spans, int count, int replicas) {
  for (int replica = 0; replica < replicas; ++replica)
    for (const span *s = spans; s < spans + count; ++s) {
      const char *at = s->at + replica * s->stride;
      if (s->bytes == 0 || (s->source ? memcmp(at, s->source, s->bytes) == 0
                                      : *at == (char)s->fill && memcmp(at, at + 1, s->bytes - 1) == 0))
        continue;
      for (size_t i = 0; i < s->bytes; ++i)
        if (at[i] != (s->source ? s->source[i] : (char)s->fill))
          return (mismatch){true, replica, (int)(s - spans), i};
    }
  return (mismatch){0};
}
