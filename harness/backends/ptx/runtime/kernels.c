#include "backends/ptx/runtime/kernels.h"

#include "backends/ptx/read/lines.h"
#include "backends/ptx/run/memory.h"
#include "backends/ptx/run/names.h"
#include "base/memory.h"

// It is read when something in it is first used.
typedef struct source_file {
  const char *ptx; // null if the library holds none that we can read
  module outline;
} source_file;

typedef struct device_variable {
  source_file *in;
  token name;
} device_variable;

static map kernels, variables; // by their host addresses

typedef struct fat_binary {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t bytes;
} fat_binary;

typedef struct fat_entry {
  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t bytes;
} fat_entry;

// The first entry of a fat binary that is PTX and is not compressed.
static const char *ptx_in(const void *wrapper) {
  enum { KIND_PTX = 1, NEAR_START = 1024 };
  const struct {
    uint32_t magic, version;
    const fat_binary *binary;
  } *fat = wrapper;
  const char *next = (const char *)fat->binary + fat->binary->header_bytes, *end = next + fat->binary->bytes;
  while (next < end) {
    const fat_entry *entry = (const fat_entry *)next;
    const char *text = next + entry->header_bytes;
    const size_t start = strnlen(text, entry->bytes < NEAR_START ? entry->bytes : NEAR_START);
    if (entry->kind == KIND_PTX && memmem(text, start, "\n.version ", strlen("\n.version ")))
      return text;
    next = text + entry->bytes;
  }
  return NULL;
}

static definition *definition_in(source_file *file, token name) {
  if (file->ptx && !file->outline.text)
    file->outline = module_read(file->ptx);
  return module_find(&file->outline, name);
}

static const char *first_line(const program *p) { return line_name(p->length > 0 ? p->code[0].line : 0); }

// NOLINTBEGIN(performance-no-int-to-ptr)
kernel *kernel_of(const void *handle) {
  kernel *k = (kernel *)map_get(&kernels, (uintptr_t)handle);
  if (k && k->name)
    return k;
  const definition *found = k ? definition_in(k->in, k->mangled) : NULL;
  if (!found) {
    refuse(cudaErrorInvalidDeviceFunction, "no PTX was found for it; build the library with variant.mk");
    return NULL;
  }
  k->p = program_decode(&k->in->outline, found, place_variable);
  k->name = copy_string(short_name(k->mangled));
  k->line = first_line(&k->p);
  k->dynamic_allowance = SHARED_WITHOUT_OPT_IN - (int)k->p.static_shared_bytes;
  (runtime.only_checks_launches ? program_drop_code : program_plan)(&k->p);
  return k;
}

uint64_t variable_address(const void *host_variable) {
  const device_variable *v = (device_variable *)map_get(&variables, (uintptr_t)host_variable);
  definition *found = v ? definition_in(v->in, v->name) : NULL;
  return found ? place_variable(&v->in->outline, found) : 0;
}
// NOLINTEND(performance-no-int-to-ptr)

const assembly *assembly_of(kernel *k) {
  if (!k->is_assembled)
    k->assembled = assemble(k->p.from, k->p.routines[0].source, runtime.gpu->architecture);
  k->is_assembled = true;
  return &k->assembled;
}

int registers_of(kernel *k) {
  if (!runtime.only_checks_launches && assembly_of(k)->registers > 0)
    return k->assembled.registers;
  const int threads = k->p.most_threads * (k->p.fewest_blocks > 0 ? k->p.fewest_blocks : 1);
  int registers = MOST_THREAD_REGISTERS;
  while (registers > 1 && (threads_with_registers(registers) < k->p.most_threads ||
                           (threads > 0 && (registers + 7) / 8 * 8 > REGISTERS_PER_SM / threads)))
    --registers;
  return registers;
}

// These are declared in the toolkit's crt/host_runtime.h, with further parameters that we do not need.
// NOLINTBEGIN(bugprone-reserved-identifier)

void **__cudaRegisterFatBinary(void *wrapper) {
  source_file *file = allocate_zeroed(1, sizeof *file);
  file->ptx = ptx_in(wrapper);
  return (void **)file;
}

void __cudaRegisterFunction(void **file, const char *host_function, const char *name) {
  kernel *k = allocate_zeroed(1, sizeof *k);
  *k = (kernel){(source_file *)file, {name, (int)strlen(name)}};
  *map_at(&kernels, (uintptr_t)host_function) = (uintptr_t)k;
}

void __cudaRegisterVar(void **file, char *host_variable, const char *name) {
  device_variable *v = allocate_zeroed(1, sizeof *v);
  *v = (device_variable){(source_file *)file, {name, (int)strlen(name)}};
  *map_at(&variables, (uintptr_t)host_variable) = (uintptr_t)v;
}

void __cudaRegisterManagedVar(void) { runtime_lacks("__managed__ variables"); }
void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}
char __cudaInitModule(void) { return 1; }

cudaError_t __cudaGetKernel(cudaKernel_t *handle, const void *host_function) {
  *handle = (cudaKernel_t)host_function;
  return cudaSuccess;
}

// NOLINTEND(bugprone-reserved-identifier)
