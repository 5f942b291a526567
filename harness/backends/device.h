// Choosing and loading a backend.
#ifndef BACKENDS_DEVICE_H
#define BACKENDS_DEVICE_H

#include "backends/backend.h"

typedef enum backend_choice { BACKEND_AUTO, BACKEND_CUDA, BACKEND_EMU } backend_choice;

typedef struct device {
  const backend *api;
  device_info info;
} device;

// Opens a backend and says which on stderr. BACKEND_AUTO takes the GPU if there is one.
device device_open(backend_choice choice);

static inline bool device_keeps_time(const device *on) { return on->api->time_cold != NULL; }

// Device memory, or the end of the program.
char *device_allocate(const device *on, size_t bytes);

#endif
