// The few kernels that the harness itself runs on a GPU.
#ifndef CUDA_KERNELS_H
#define CUDA_KERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "backends/backend.h"

// A mismatch packed so that the first is the smallest: its span, then its offset.
enum { MISMATCH_OFFSET_BITS = 48 };

void enqueue_write_spans(const span *spans, int count, void *stream);
void enqueue_check_spans(const span *spans, int count, unsigned long long *first, void *stream);
void enqueue_copy(void *to, const void *from, size_t bytes, void *stream);

// Keeps the stream busy until the host sets `released`, or for a tenth of a second at most.
void enqueue_hold(const volatile int *released, void *stream);

// Keeps the stream busy for about half a millisecond.
void enqueue_delay(void *stream);

// Counts a multiprocessor's cycles for a few microseconds.
void enqueue_measure_clock(volatile float *mhz, void *stream);

// Whether the library holds code for the current device.
bool kernels_fit_device(void);

int cub_version(void);

#ifdef __cplusplus
}
#endif

#endif
