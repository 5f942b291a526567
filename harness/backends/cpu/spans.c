#include "backends/cpu/spans.h"

#include <string.h>

void write_host_spans(const span *spans, int count) {
  for (const span *s = spans; s < spans + count; ++s)
    if (s->source)
      memcpy(s->at, s->source, s->bytes);
    else
      memset(s->at, s->fill, s->bytes);
}

mismatch check_host_spans(const span *spans, int count) {
  for (const span *s = spans; s < spans + count; ++s) {
    if (s->bytes == 0 || (s->source ? memcmp(s->at, s->source, s->bytes) == 0
                                    : *s->at == (char)s->fill && memcmp(s->at, s->at + 1, s->bytes - 1) == 0))
      continue;
    for (size_t i = 0; i < s->bytes; ++i)
      if (s->at[i] != (s->source ? s->source[i] : (char)s->fill))
        return (mismatch){true, (int)(s - spans), i};
  }
  return (mismatch){0};
}
