#include "backends/ptx/run/stream_order.h"

#include "base/memory.h"

typedef struct stream_state {
  bool is_blocking, is_destroyed;
  frontier follows;
  uint32_t first_serial, end_serial; // of its work that is not forgotten; 0 if it has none
  // Of its latest chain of dependent launches: the first serial, and the first that the next launch may
  // overlap. They are 0 after anything but a launch.
  uint32_t chain_start, overlapped_from;
  int latest; // among the works
} stream_state;

struct running_work running = {.next_serial = 1};

static stream_state *streams;
static int stream_count;
static frontier host;
static work *works;
static int work_count;
static uint32_t overlapped_from; // by the running launch, on its own stream
static bool has_waited;

static stream_state *state_of(int stream) {
  while (stream_count <= stream || stream_count <= HARNESS_STREAM) {
    const stream_state fresh = {.is_blocking = stream_count == PER_THREAD_STREAM};
    APPEND(streams, stream_count, fresh);
  }
  return &streams[stream];
}

static uint32_t known(const frontier *f, int stream) { return stream < f->count ? f->serials[stream] : 0; }

static void learn(frontier *f, int stream, uint32_t serial) {
  while (f->count <= stream)
    APPEND(f->serials, f->count, 0);
  f->serials[stream] = serial > f->serials[stream] ? serial : f->serials[stream];
}

static void merge(frontier *to, const frontier *from) {
  for (int stream = 0; stream < from->count; ++stream)
    learn(to, stream, from->serials[stream]);
}

int stream_new(bool is_blocking) {
  int stream = HARNESS_STREAM + 1;
  while (stream < stream_count && !(streams[stream].is_destroyed && streams[stream].end_serial == 0))
    ++stream;
  stream_state *s = state_of(stream);
  *s = (stream_state){is_blocking, .follows = {s->follows.serials}};
  return stream;
}

void stream_destroy(int stream) { state_of(stream)->is_destroyed = true; }

// What is enqueued now also follows all that the host has waited for, and the streams that it takes turns
// with.
static stream_state *catch_up(int stream) {
  stream_state *s = state_of(stream);
  merge(&s->follows, &host);
  if (s->is_blocking)
    merge(&s->follows, &streams[LEGACY_STREAM].follows);
  for (int other = 0; stream == LEGACY_STREAM && other < stream_count; ++other)
    if (streams[other].is_blocking)
      merge(&s->follows, &streams[other].follows);
  return s;
}

void stream_record(int stream, frontier *event) {
  stream_state *s = catch_up(stream);
  s->chain_start = s->overlapped_from = 0;
  event->count = 0;
  merge(event, &s->follows);
}

void stream_wait(int stream, const frontier *event) { merge(&catch_up(stream)->follows, event); }
void host_wait(const frontier *event) { merge(&host, event); }

void host_wait_for_stream(int stream) {
  stream_state *s = catch_up(stream);
  s->chain_start = s->overlapped_from = 0;
  host_wait(&s->follows);
}

void host_wait_for_device(void) {
  for (int stream = 0; stream < stream_count; ++stream)
    host_wait_for_stream(stream);
}

static uint32_t earlier_of(uint32_t a, uint32_t b) { return a < b ? a : b; }

static bool is_followed(const stream_state *by, const work *w) {
  return w->first_serial < known(&by->follows, w->stream);
}

void work_begin(work fresh, bool starts_early) {
  stream_state *s = catch_up(fresh.stream);
  const uint32_t first = running.first_serial = fresh.first_serial = running.next_serial++;
  if (!starts_early || !s->chain_start)
    s->chain_start = s->overlapped_from = first;
  overlapped_from = s->overlapped_from;
  has_waited = false;
  s->first_serial = s->first_serial ? s->first_serial : first;
  APPEND(works, work_count, fresh);

  uint32_t unordered_from = first;
  for (int other = 0; other < stream_count; ++other) {
    const uint32_t over_before = known(&s->follows, other), start = streams[other].first_serial;
    if (streams[other].end_serial > over_before)
      unordered_from = earlier_of(unordered_from, over_before > start ? over_before : start);
  }
  running.first_unfinished_serial = earlier_of(unordered_from, s->chain_start);
  running.transfer_count = 0;
  for (int k = work_count - 2; k >= 0 && works[k].first_serial >= unordered_from; --k)
    if ((works[k].read.end || works[k].written.end) && !is_followed(s, &works[k]))
      APPEND(running.transfers, running.transfer_count, &works[k]); // NOLINT(bugprone-sizeof-expression)
}

void work_note_wait(bool before_trigger) {
  has_waited = true;
  if (before_trigger)
    streams[works[work_count - 1].stream].overlapped_from = running.first_serial;
}

void work_end(void) {
  const work *own = &works[work_count - 1];
  stream_state *s = &streams[own->stream];
  if (s->chain_start < own->first_serial && !has_waited)
    works[s->latest].is_never_awaited = true;
  if (!own->is_kernel)
    s->chain_start = s->overlapped_from = 0;
  s->latest = work_count - 1;
  s->end_serial = running.next_serial;
  learn(&s->follows, own->stream, s->end_serial);
}

overlap overlap_with(uint32_t serial, const work **earlier) {
  int low = 0;
  for (int high = work_count - 1; high - low > 1;) {
    const int middle = (low + high) / 2;
    *(works[middle].first_serial <= serial ? &low : &high) = middle;
  }
  const work *found = *earlier = &works[low];
  const int stream = works[work_count - 1].stream;
  if (found->stream != stream)
    return is_followed(&streams[stream], found) ? IS_OVER : ON_ANOTHER_STREAM;
  if (found->is_never_awaited && serial >= streams[stream].chain_start)
    return NEVER_AWAITED;
  return serial >= overlapped_from ? OVER_AFTER_WAIT : IS_OVER;
}

const work *unjoined_work(void) {
  const stream_state *own = catch_up(HARNESS_STREAM);
  for (const work *w = works; w < works + work_count; ++w)
    if (!is_followed(own, w))
      return w;
  return NULL;
}

void forget_work(void) {
  host_wait_for_device();
  for (stream_state *s = streams; s < streams + stream_count; ++s)
    s->first_serial = s->end_serial = 0;
  work_count = 0;
}
