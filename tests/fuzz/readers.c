// libFuzzer's entry to the reader that the variable READER names. A reader refuses bad input by ending the
// program, so exit jumps back here, and whatever the reader had allocated is freed.
#include "backends/ptx/read/lines.h"
#include "backends/ptx/read/program.h"
#include "experiment/experiment.h"
#include "report/comparison.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 1 << 20 };

static _Thread_local bool reading;
static jmp_buf refused;
static void *blocks[MOST_BLOCKS];
static int block_count;

static void *tracked(void *block) {
  if (reading && block && block_count < MOST_BLOCKS)
    blocks[block_count++] = block;
  return block;
}

static void forget(const void *block) {
  for (int i = reading && block ? block_count - 1 : -1; i >= 0; --i)
    if (blocks[i] == block) {
      blocks[i] = blocks[--block_count];
      return;
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_malloc(size_t bytes), *__real_calloc(size_t count, size_t size),
    *__real_realloc(void *block, size_t bytes);
char *__real_strdup(const char *string);
void __real_free(void *block), __real_exit(int status);

void *__wrap_malloc(size_t bytes) { return tracked(__real_malloc(bytes)); }
void *__wrap_calloc(size_t count, size_t size) { return tracked(__real_calloc(count, size)); }
char *__wrap_strdup(const char *string) { return tracked(__real_strdup(string)); }
void *__wrap_realloc(void *block, size_t bytes) {
  forget(block);
  return tracked(__real_realloc(block, bytes));
}
void __wrap_free(void *block) {
  forget(block);
  __real_free(block);
}
void __wrap_exit(int status) {
  if (reading)
    longjmp(refused, 1);
  __real_exit(status);
}
// NOLINTEND(bugprone-reserved-identifier)

static array with_nul(file_view file) {
  const array copy = {allocate_zeroed(file.bytes + 1, 1), (int64_t)file.bytes, 1};
  memcpy(copy.data, file.at, file.bytes);
  return copy;
}

static void read_ini(file_view file) {
  const experiment e = experiment_parse(copy_string(file.path), with_nul(file));
  if (e.sweep_count > 0 && sweep_combinations(e.sweeps) < 1000)
    sweep_cases(e.sweeps);
}

// The first byte picks the axis. Whatever is read must be spelled so that it reads back the same.
static void read_axis(file_view file) {
  const char *list = with_nul(file).data;
  const axis_info *info = &AXES[(unsigned char)*list % AXIS_COUNT];
  value_list values = {0};
  text spelled = {0};
  axis_parse(info, list + (*list != '\0'), (origin){0}, &values);
  axis_format(&spelled, info, values.values[values.count - 1]);
  if (axis_parse_one(info, spelled.chars, (origin){0}) != values.values[values.count - 1])
    abort();
}

static void read_npy(file_view file) {
  const npy_array contents = npy_parse(file);
  npy_key_type(&contents, file.path, SORTLAB_SAME_KEY);
}

// The length picks the options.
static void read_text(file_view file) {
  static char *const columns[] = {NULL, "1", "2", "key"};
  data_file_parse(file,
                  (data_options){file.bytes % 16 < 14 ? FORMAT_TEXT : FORMAT_SOSD,
                                 (sortlab_key)(file.bytes / 4 % (SORTLAB_F64 + 1)), columns[file.bytes % 4]});
}

static file_view take_part(file_view *rest) {
  const char *feed = memchr(rest->at, '\f', rest->bytes);
  const file_view part = {rest->path, rest->at, feed ? (size_t)(feed - rest->at) : rest->bytes};
  rest->at += part.bytes + (feed != NULL);
  rest->bytes -= part.bytes + (feed != NULL);
  return part;
}

// run.json, results.csv and samples.csv, with form feeds between them.
static void read_results(file_view file) {
  stored_run run = {file.path, description_parse(take_part(&file))};
  run.results = table_parse(take_part(&file), !stored_run_is_complete(&run));
  run.samples = table_parse(take_part(&file), false);
  const comparison c = compare_runs((stored_run[]){run, run}, NULL, 0, 0.01);
  for (const pairing *p = c.pairs; p < c.pairs + c.count; ++p)
    if (is_regression(p->change) || p->change == CHANGE_FASTER)
      abort(); // no run differs from itself
}

static uint64_t place_anywhere(module *m, definition *variable) {
  return (uint64_t)(variable - m->definitions + 1) << 32;
}

static void read_ptx(file_view file) {
  lines_forget();
  module m = module_read(with_nul(file).data);
  for (int i = 0; i < m.definition_count; ++i)
    if (m.definitions[i].is_kernel) {
      program p = program_decode(&m, &m.definitions[i], place_anywhere);
      program_plan(&p);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
  static const char *const names[] = {"ini", "axis", "npy", "text", "results", "ptx", NULL};
  static void (*const readers[])(file_view) = {read_ini,  read_axis,    read_npy,
                                               read_text, read_results, read_ptx};
  const char *name = getenv("READER");
  const int which = name ? find_name(names, name) : -1;
  if (which < 0)
    fail("set READER to ini, axis, npy, text, results or ptx");
  reading = true;
  if (setjmp(refused) == 0)
    readers[which]((file_view){"fuzzed", count ? (const char *)bytes : "", count});
  while (block_count > 0)
    __real_free(blocks[--block_count]);
  reading = false;
  return 0;
}
