#include "backends/emu/races.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 32, WORD = 4 };

// Many threads may read a byte between two barriers. Whoever conflicts with one of them conflicts with the
// latest, with the latest of another lane, or with the latest of another warp.
typedef struct history {
  access latest, other_lane, other_warp;
} history;

typedef struct cell {
  history of[EMU_ATOMIC + 1];
} cell;

// A word has one cell until something touches a part of it. From then on each byte has its own.
struct shadow {
  size_t count;
  struct word {
    cell whole, *bytes;
  } words[];
};

shadow *shadow_new(size_t bytes) {
  const size_t count = (bytes + WORD - 1) / WORD;
  shadow *fresh = calloc(1, sizeof(shadow) + count * sizeof(struct word));
  if (fresh)
    fresh->count = count;
  return fresh;
}

void shadow_free(shadow *array) {
  for (size_t i = 0; array && i < array->count; ++i)
    if (array->words[i].bytes)
      free(array->words[i].bytes);
  free(array);
}

static bool is_unordered(access earlier, access now) {
  return earlier.code && earlier.thread != now.thread && earlier.barriers == now.barriers &&
         (earlier.thread / LANES != now.thread / LANES || earlier.warp_syncs == now.warp_syncs);
}

// The innermost line of a kernel's source that an instruction belongs to, by binutils' addr2line.
static void find_line(const void *code, char *line, int length) {
  Dl_info library;
  char command[96], frame[512];
  snprintf(line, (size_t)length, "an unknown line");
  if (!dladdr(code, &library) || setenv("SORTLAB_LIBRARY", library.dli_fname, 1) != 0)
    return;
  snprintf(command, sizeof command, "addr2line -is -e \"$SORTLAB_LIBRARY\" %#tx 2>/dev/null",
           (const char *)code - 1 - (const char *)library.dli_fbase);
  FILE *frames = popen(command, "r");
  for (bool found = false; frames && fgets(frame, sizeof frame, frames);)
    if (!found && strstr(frame, ".cu") && !strstr(frame, "gpu.cuh")) {
      snprintf(line, (size_t)length, "%.*s", (int)strcspn(frame, " \n"), frame);
      found = true;
    }
  if (frames)
    pclose(frames);
}

static const char *describe(emu_access_kind first_kind, access first, emu_access_kind second_kind,
                            access second) {
  static const char *const verbs[] = {"reads", "writes", "updates"};
  static char message[320];
  char lines[2][96];
  find_line(first.code, lines[0], sizeof lines[0]);
  find_line(second.code, lines[1], sizeof lines[1]);
  snprintf(message, sizeof message,
           "race on shared memory: thread %d %s it at %s, and thread %d %s it at %s, with no barrier between",
           (int)first.thread, verbs[first_kind], lines[0], (int)second.thread, verbs[second_kind], lines[1]);
  return message;
}

static const char *record(cell *touched, emu_access_kind kind, access now) {
  for (emu_access_kind other = 0; other <= EMU_ATOMIC; ++other) {
    const history *h = &touched->of[other];
    const access *const rivals[] = {&h->latest, &h->other_lane, &h->other_warp};
    for (int i = 0; i < 3 && (other != kind || kind == EMU_WRITE); ++i)
      if (is_unordered(*rivals[i], now))
        return describe(other, *rivals[i], kind, now);
  }
  history *own = &touched->of[kind];
  if (own->latest.thread != now.thread)
    *(own->latest.thread / LANES == now.thread / LANES ? &own->other_lane : &own->other_warp) = own->latest;
  own->latest = now;
  return NULL;
}

const char *shadow_record(shadow *array, size_t offset, size_t count, emu_access_kind kind, access now) {
  const char *race = NULL;
  for (const size_t end = offset + count; offset < end && !race;) {
    struct word *w = &array->words[offset / WORD];
    if (!w->bytes && offset % WORD == 0 && offset + WORD <= end) {
      race = record(&w->whole, kind, now);
      offset += WORD;
      continue;
    }
    if (!w->bytes) {
      if (!(w->bytes = malloc(WORD * sizeof(cell))))
        return "out of memory for the race checker";
      for (int byte = 0; byte < WORD; ++byte)
        w->bytes[byte] = w->whole;
    }
    race = record(&w->bytes[offset++ % WORD], kind, now);
  }
  return race;
}

bool barrier_is_deleted(emu_line at) {
#ifdef CHECK_RACES
  static const char *chosen;
  static long number = -1;
  if (number < 0) {
    chosen = getenv("SORTLAB_DELETE_BARRIER");
    number = chosen && strchr(chosen, ':') ? strtol(strchr(chosen, ':') + 1, NULL, 10) : 0;
  }
  return at.number == number && strncmp(at.file, chosen, strcspn(chosen, ":")) == 0;
#else
  (void)at;
  return false;
#endif
}

#ifdef CHECK_RACES

// These stand in for ThreadSanitizer's runtime, whose calls -fsanitize=thread puts into the kernels.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define HOOKS(suffix, bytes, ...)                                                                            \
  void __tsan_read##suffix(const void *at, ##__VA_ARGS__) {                                                  \
    emu_access(at, bytes, EMU_READ, __builtin_return_address(0));                                            \
  }                                                                                                          \
  void __tsan_write##suffix(const void *at, ##__VA_ARGS__) {                                                 \
    emu_access(at, bytes, EMU_WRITE, __builtin_return_address(0));                                           \
  }

HOOKS(1, 1)
HOOKS(2, 2)
HOOKS(4, 4)
HOOKS(8, 8)
HOOKS(16, 16)
HOOKS(_range, count, size_t count)
void __tsan_init(void) {}
// NOLINTEND(bugprone-reserved-identifier)

#endif
