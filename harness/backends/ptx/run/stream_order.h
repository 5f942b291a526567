// Which launches and transfers are over when another starts, by CUDA's rules for streams, events and
// dependent launch. Work runs as soon as it is enqueued, so this order only decides what is a race.
//
// Each block and each transfer takes the next serial number, so a piece of work is a range of those.
#ifndef PTX_STREAM_ORDER_H
#define PTX_STREAM_ORDER_H

#include "backends/ptx/run/memory.h"

// For each stream, the serial before which its work is known to be over. Zeroed, it knows nothing.
typedef struct frontier {
  uint32_t *serials;
  int count;
} frontier;

// A stream is a number. A blocking one takes turns with the legacy default stream.
enum { LEGACY_STREAM, PER_THREAD_STREAM, HARNESS_STREAM };
int stream_new(bool is_blocking);
void stream_destroy(int stream);

// An event is a copy of a stream's frontier.
void stream_record(int stream, frontier *event);
void stream_wait(int stream, const frontier *event);
void host_wait(const frontier *event);
void host_wait_for_stream(int stream);
void host_wait_for_device(void);

// Some bytes of a whole buffer, by its own addresses.
typedef struct byte_range {
  uint64_t begin, end;
} byte_range;

static inline byte_range range_at(location at, size_t bytes) {
  const uint64_t begin = at.in ? at.in->address + at.offset : 0;
  return (byte_range){begin, at.in ? begin + bytes : 0};
}

typedef struct work {
  const char *name;
  int stream;
  bool is_kernel;
  uint32_t line;            // where a kernel starts
  byte_range read, written; // by a transfer
  uint32_t first_serial;
  bool is_never_awaited; // the dependent launch after it ended without waiting
} work;

// The launch or transfer between `work_begin` and `work_end`.
extern struct running_work {
  uint32_t next_serial, first_serial;
  uint32_t first_unfinished_serial; // all before it is over
  const work **transfers;           // those that may not be over
  int transfer_count;
} running;

void work_begin(work fresh, bool starts_early);
void work_end(void);

// A thread of the running launch has waited for the one before, perhaps before its block let the next start.
void work_note_wait(bool before_trigger);

typedef enum overlap { IS_OVER, ON_ANOTHER_STREAM, OVER_AFTER_WAIT, NEVER_AWAITED } overlap;

// How the work that has an earlier serial stands to the running work.
overlap overlap_with(uint32_t serial, const work **earlier);

// Null, or some work that the harness's stream has not been made to wait for.
const work *unjoined_work(void);

// From now on, all work so far is over.
void forget_work(void);

#endif
