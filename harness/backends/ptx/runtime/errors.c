// How the runtime's calls fail.
#include "backends/cpu/grid.h"
#include "backends/ptx/runtime/runtime.h"

#include <stdarg.h>
#include <stdio.h>

ptx_runtime runtime;

// For a program that links to the runtime without the harness.
__attribute__((constructor)) static void choose_usual_gpu(void) { runtime.gpu = gpu_of(90); }

static cudaError_t last_error, explained_error;
static char explanation[600];

static const struct known_error {
  cudaError_t code;
  const char *name, *words;
} ERRORS[] = {
#define KNOWN(code, words)                                                                                   \
  { code, #code, words }
    KNOWN(cudaSuccess, "no error"),
    KNOWN(cudaErrorInvalidValue, "invalid argument"),
    KNOWN(cudaErrorMemoryAllocation, "out of memory"),
    KNOWN(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    KNOWN(cudaErrorInvalidSymbol, "invalid device symbol"),
    KNOWN(cudaErrorInvalidDevice, "invalid device ordinal"),
    KNOWN(cudaErrorInvalidDeviceFunction, "invalid device function"),
    KNOWN(cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"),
    KNOWN(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    KNOWN(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    KNOWN(cudaErrorInvalidClusterSize, "invalid cluster size"),
    KNOWN(cudaErrorNotSupported, "operation not supported"),
    KNOWN(cudaErrorUnknown, "unknown error")};

static const struct known_error *about(cudaError_t code) {
  const struct known_error *e = ERRORS;
  while (e->code != code && e->code != cudaErrorUnknown)
    ++e;
  return e;
}

cudaError_t refuse(cudaError_t error, const char *format, ...) {
  const int used = snprintf(explanation, sizeof explanation, "%s: ", about(error)->words);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(explanation + used, sizeof explanation - (size_t)used, format, arguments);
  va_end(arguments);
  runtime.last_refusal = explanation;
  return last_error = explained_error = error;
}

// It fails the whole run too, in case the caller ignores the error.
int runtime_lacks(const char *function) {
  refuse(cudaErrorNotSupported, "the ptx backend lacks %s", function);
  grid_report(explanation);
  return cudaErrorNotSupported;
}

static cudaError_t admit(bool enqueues) {
  const cudaError_t status = runtime.admit ? runtime.admit(enqueues) : cudaSuccess;
  return status == cudaSuccess ? status : (last_error = status);
}

cudaError_t admit_query(void) { return admit(false); }

cudaError_t admit_work(cudaStream_t stream) {
  runtime.habits |= (uintptr_t)stream <= (uintptr_t)cudaStreamPerThread ? SORTLAB_DEFAULT_STREAM : 0;
  return admit(true);
}

const char *cudaGetErrorName(cudaError_t error) { return about(error)->name; }

const char *cudaGetErrorString(cudaError_t error) {
  return error == explained_error && error != cudaSuccess ? explanation : about(error)->words;
}

cudaError_t cudaPeekAtLastError(void) { return last_error; }

cudaError_t cudaGetLastError(void) {
  const cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}
