// Choosing and loading a backend.
#ifndef BACKENDS_DEVICE_H
#define BACKENDS_DEVICE_H

#include "backends/backend.h"
#include "base/files.h"
#include "base/text.h"

#define MAX_PROGRAM_BYTES ((size_t)1 << 32)

typedef enum backend_choice { BACKEND_AUTO, BACKEND_CUDA, BACKEND_EMU, BACKEND_PTX } backend_choice;

typedef struct device {
  backend *api;
  device_info info;
  registry_entry *extended_variants; // the backend's and those loaded since; null if there are none
  char **build_files;                // all the code that a result depends on
  int build_file_count;
  paths loads, allowed_races; // as the options gave them
  const char *like;
  text libraries;   // what the Python peers say that they run
  double timeout;   // seconds for one run of a variant: 0 for no limit, negative for the default
  bool marks_calls; // `verify` ends each trial with a call inside an NVTX range
} device;

// Opens a backend and says which on stderr. BACKEND_AUTO takes the GPU if there is one. For `bare`, see
// device_info. `architecture` is the GPU that the ptx backend stands in for, such as 86, or 0 for its
// default.
device device_open(backend_choice choice, bool bare, int architecture);
void device_close(device *on);

static inline bool device_keeps_time(const device *on) { return on->api->time_cold != NULL; }

// Whether it has a variant of this name, built or not.
bool backend_knows(const backend *api, const char *name);

// Completes a sentence that starts with the names of absent variants.
const char *device_why_absent(const device *on);

// The seconds that one run on so many items may take, or 0.
double device_time_limit(const device *on, int64_t items);

void device_add_to_build(device *on, const char *path);

// A digest of the build's files.
uint64_t device_build_digest(const device *on);

// Device memory, or the end of the program.
char *device_allocate(const device *on, size_t bytes);

#endif
