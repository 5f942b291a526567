// The contract between sortlab and a variant, for C11 and C++17.
//
// This is a released interface. Enumerators and fields are only ever appended, and a zeroed field always
// means the default. A struct is read only as far as its `size`, and the rest counts as zero. A `size` of 0
// is refused.
#ifndef SORTLAB_H
#define SORTLAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SORTLAB_ABI_VERSION 1

enum { SORTLAB_MOST_KEY_BYTES = 64, SORTLAB_MOST_COLUMNS = 16 };

typedef enum sortlab_op {
  SORTLAB_SORT,
  SORTLAB_MERGE,
  SORTLAB_PARTITION,
  SORTLAB_TOP_K,
  SORTLAB_ORDER_BY
} sortlab_op;

typedef enum sortlab_key {
  SORTLAB_SAME_KEY, // only for the inputs of a merge: the type of the output
  SORTLAB_I8,
  SORTLAB_U8,
  SORTLAB_I16,
  SORTLAB_U16,
  SORTLAB_I32,
  SORTLAB_U32,
  SORTLAB_I64,
  SORTLAB_U64,
  SORTLAB_I128,
  SORTLAB_F16,
  SORTLAB_BF16,
  SORTLAB_F32,
  SORTLAB_F64,
  SORTLAB_USER,  // a record with a comparator, which only a variant that was built for it serves
  SORTLAB_STRING // only for a column: strings of any length, in the order of their unsigned bytes
} sortlab_key;

typedef enum sortlab_value {
  SORTLAB_VALUE_NONE,
  SORTLAB_VALUE_U32,
  SORTLAB_VALUE_U64,
  SORTLAB_VALUE_INDEX,   // generated u32: 0, 1, 2... within each row or segment; left, then right, in a merge
  SORTLAB_VALUE_INDEX64, // the same as u64
  SORTLAB_VALUE_COUNTER, // generated u32: counter_start + index * counter_step; a step of 0 is a constant
  SORTLAB_VALUE_RECORD   // record_bytes opaque bytes, aligned to 4
} sortlab_value;

typedef enum sortlab_comparator {
  SORTLAB_COMPARE_KEYS,
  SORTLAB_COMPARE_TABLE // u32 keys index buffers.table, and the entries are compared
} sortlab_comparator;

typedef enum sortlab_select_by { SORTLAB_BY_PREDICATE, SORTLAB_BY_FLAGS } sortlab_select_by;

// The output that the caller does not want. Its buffers may be null.
typedef enum sortlab_discard {
  SORTLAB_DISCARD_NOTHING,
  SORTLAB_DISCARD_KEYS,     // merge
  SORTLAB_DISCARD_VALUES,   // merge
  SORTLAB_DISCARD_SELECTED, // partition
  SORTLAB_DISCARD_REJECTED  // partition
} sortlab_discard;

// Bits of sortlab_problem.features.
enum {
  // Sort and top-k: the n items of the one row are divided into `segments` ragged ones by buffers.offsets.
  SORTLAB_SEGMENTED = 1
};

// A segment that is shorter than k fills the rest of its top-k slots with these bytes.
enum { SORTLAB_FILLER_KEY_BYTE = 0x00, SORTLAB_FILLER_VALUE_BYTE = 0xFF };

// One column of a table, in Arrow's layout. This struct and the next never grow.
typedef struct sortlab_column {
  sortlab_key key; // a number, or SORTLAB_STRING
  bool descending;
  bool nulls_first;  // in either direction; all nulls tie
  bool has_validity; // without a bitmap, no row is null
  bool wide_offsets; // of strings: int64_t, not int32_t
  int64_t bytes;     // of strings: the length of `data`
} sortlab_column;

typedef struct sortlab_column_buffers {
  const void *data;        // n numbers, or the bytes of the strings
  const uint8_t *validity; // row i is null unless bit i % 8 of byte i / 8 is set
  // String i has the bytes from offsets[i] up to offsets[i + 1]. They must not fall, and must lie from 0 to
  // `bytes`.
  const void *offsets;
} sortlab_column_buffers;

// What to compute. If rows or n is zero or negative, a run succeeds and writes nothing but a zero count.
typedef struct sortlab_problem {
  uint32_t size; // sizeof(sortlab_problem)
  sortlab_op op;
  sortlab_key key;
  sortlab_value value;
  int64_t rows;   // independent rows, stored back to back; 1 for merge and partition
  int64_t n;      // items in a row; for a merge, in both inputs together
  int32_t config; // 0 lets the variant choose; k picks configs[k - 1]
  int32_t record_bytes;
  uint32_t counter_start, counter_step;
  sortlab_discard discard;
  sortlab_comparator comparator; // only a sort takes a table
  bool descending;               // not for partition; ties still keep their input order

  // Sort of integers: order by bits [begin_bit, end_bit) alone, taken with the sign bit inverted.
  bool has_bit_range;
  int32_t begin_bit, end_bit;

  // Merge: inputs of a narrower type are converted to `key` and `value`. On a tie the left goes first.
  int64_t left_n;
  sortlab_key left_key, right_key;
  sortlab_value left_value, right_value; // SORTLAB_VALUE_NONE: the type of the output

  // Partition: select the items with a non-zero flag, or those whose key is below the threshold.
  sortlab_select_by select_by;
  bool unbounded;        // the threshold lies above every key
  uint8_t threshold[16]; // a key, in the first bytes

  // A bit for each addition to the contract that changes what this call means. A variant serves the problem
  // only if it lists all of them in its own `features`.
  uint32_t features;

  bool wide_offsets; // SORTLAB_SEGMENTED: the offsets are int64_t, not int32_t
  int64_t segments;  // SORTLAB_SEGMENTED

  // Top-k: the first k items of each row's stable sort. The output has min(k, n) slots for each row, or k for
  // each segment, even if n is 0. It takes no bit range and no table.
  int64_t k;
  bool unordered; // the winners may come in any order, which can save their sort; filler still comes last

  int64_t table_entries; // SORTLAB_COMPARE_TABLE: the length of buffers.table, which every key must be below

  // Picks the places of a sample. It can change the time that a call takes, but never its result. Pass a
  // random number if somebody may have built the input against the sample.
  uint32_t seed;

  int32_t key_bytes, key_alignment; // of a SORTLAB_USER key

  // Order-by: values_out receives the numbers of the table's n rows, in the stable order of its columns, of
  // which the first matters most. `value` is SORTLAB_VALUE_INDEX or INDEX64, `rows` is 1, and there are no
  // keys.
  int32_t column_count;
  sortlab_column columns[SORTLAB_MOST_COLUMNS];
} sortlab_problem;

#define SORTLAB_TALLY_SLOTS 256

// Comparison counters, summed by the caller. There are many so that blocks do not contend for one.
typedef struct sortlab_tally {
  unsigned long long comparisons, padding_comparisons;
} sortlab_tally;

// Device memory. Arrays need only the alignment of their items, and outputs may overlap nothing.
typedef struct sortlab_buffers {
  uint32_t size;                         // sizeof(sortlab_buffers)
  const void *keys_in, *values_in;       // merge: the left input
  const void *right_keys, *right_values; // merge
  const uint8_t *flags;                  // partition by flags
  const uint32_t *table;                 // SORTLAB_COMPARE_TABLE
  void *keys_out, *values_out;           // partition: the selected items
  void *rejected_keys, *rejected_values; // partition; room for n, but nothing past the count is written
  int64_t *selected_count;               // partition
  void *scratch;                         // aligned to 256 bytes, with arbitrary contents
  size_t scratch_bytes;
  sortlab_tally *tally; // null, or SORTLAB_TALLY_SLOTS counters that a counting build adds to

  // SORTLAB_SEGMENTED: segment i holds the items from offsets[i] up to offsets[i + 1]. The offsets must not
  // fall, and must lie from 0 to n. A sort writes no item outside them.
  const void *offsets;

  // Where a variant with SORTLAB_CHECKS_INPUT reports bad input. If this is null, bad input fails a
  // device-side assertion. Otherwise it is a word that the caller has zeroed, and that no concurrent call
  // uses. If it is not zero after the call, the outputs are undefined, and the functions below decode it.
  uint64_t *error;

  // Null, or SORTLAB_ROUTE_BYTES zeros, over which a call that chooses its way on the device writes its name.
  char *route;

  sortlab_column_buffers columns[SORTLAB_MOST_COLUMNS]; // order-by
} sortlab_buffers;

enum { SORTLAB_ROUTE_BYTES = 64 };

// What only the device can find wrong with a call.
typedef enum sortlab_input_error {
  SORTLAB_INPUT_OK,
  SORTLAB_BAD_OFFSET,       // it is negative, above n, or below the one before it
  SORTLAB_UNSORTED_LEFT,    // a key of a merge's left input belongs before the one that it follows
  SORTLAB_UNSORTED_RIGHT,   // the same on the right
  SORTLAB_BAD_TABLE_INDEX,  // a key is not below table_entries
  SORTLAB_BAD_STRING_OFFSET // the position is the index of the offset, plus its column times 2^48
} sortlab_input_error;

// The word is inverted, so that an atomic maximum keeps the first kind of error at its first position.
enum { SORTLAB_ERROR_POSITION_BITS = 56, SORTLAB_ERROR_COLUMN_SHIFT = 48 };

static inline sortlab_input_error sortlab_error_kind(uint64_t word) {
  return (sortlab_input_error)(word ? ~word >> SORTLAB_ERROR_POSITION_BITS : 0);
}

// An index into the offsets, or into the keys.
static inline int64_t sortlab_error_position(uint64_t word) {
  return (int64_t)(~word & (((uint64_t)1 << SORTLAB_ERROR_POSITION_BITS) - 1));
}

typedef enum sortlab_status {
  SORTLAB_OK,
  SORTLAB_UNSUPPORTED,
  SORTLAB_BAD_BUFFERS,  // null, misaligned or overlapping; nothing was written
  SORTLAB_BAD_SCRATCH,  // null, misaligned or too short; nothing was written
  SORTLAB_LAUNCH_FAILED // CUDA refused a call, and nothing was enqueued after it; the outputs are undefined
} sortlab_status;

// Bits of sortlab_result.notes.
enum {
  SORTLAB_KEYS_IN_INPUT = 1,     // the keys ended in keys_in; needs SORTLAB_OVERWRITES_INPUT
  SORTLAB_VALUES_IN_INPUT = 2,   // the values ended in values_in; likewise
  SORTLAB_NO_COMPARATOR = 4,     // a variant that compares took a radix path, so no count applies
  SORTLAB_PADDING_UNCOUNTED = 8, // the comparator cannot tell padding from data
  SORTLAB_HAS_ROUTE = 16,        // the device chose the way, and sortlab_buffers.route can receive it
  SORTLAB_CUDA_ERROR_SHIFT = 16  // the bits from here up hold sortlab_cuda_error()
};

typedef struct sortlab_result {
  sortlab_status status;
  uint32_t notes;
  const char *path; // a static string: what the host chose for this call, or the reason for refusing it
} sortlab_result;

// After SORTLAB_LAUNCH_FAILED: the cudaError_t that `path` puts into words, or 0 if the variant gave none.
static inline int sortlab_cuda_error(sortlab_result result) {
  return (int)(result.notes >> SORTLAB_CUDA_ERROR_SHIFT);
}

// What a variant declares. The harness checks each promise, and asks for nothing else.
enum {
  SORTLAB_STABLE = 1, // without it, a top-k may also take any of the items that tie with the k-th
  SORTLAB_OVERWRITES_INPUT = 2,
  SORTLAB_CAPTURABLE = 4,      // run can be captured in a CUDA graph
  SORTLAB_COMPARES = 8,        // it compares keys, so it also gets a counting build
  SORTLAB_ORDERED_BLOCKS = 16, // it relies on blocks starting in index order
  SORTLAB_PEER = 32,           // another library's code, which serves as a baseline
  SORTLAB_NEVER_WAITS = 64, // not capturable, but it never waits for the stream, so it is timed as if it were
  SORTLAB_UNORDERED = 128,  // a top-k leaves the winners of a row in any order
  SORTLAB_CHECKS_INPUT = 256, // it reports each sortlab_input_error, and even then stays inside its buffers
  SORTLAB_INDICES_ONLY = 512, // a sort or top-k that writes its indices, and leaves keys_out undefined
  // The habits of code that was written for another caller. Results record them.
  SORTLAB_DEFAULT_STREAM = 1024, // it works on the legacy default stream, and so is timed on that
  SORTLAB_ALLOCATES = 2048,
  SORTLAB_WAITS = 4096,   // the host waits for the GPU within the call
  SORTLAB_ANY_KEY = 8192, // its keys meet only the order's comparator, so it can be built for a user's key
  SORTLAB_WAITS_FOR_STRINGS = 16384 // if a column has strings, SORTLAB_WAITS replaces SORTLAB_CAPTURABLE
};

// In every order -0 ties with +0, and key bits come out unchanged.
typedef enum sortlab_float_order {
  SORTLAB_NANS_LAST,    // all NaNs tie, above +inf: last in ascending order, and first in descending
  SORTLAB_NANS_BY_BITS, // by sign and payload: negative NaNs below -inf, positive ones above +inf
  SORTLAB_NANS_UNSUPPORTED,
  SORTLAB_NANS_ALWAYS_LAST // all NaNs tie, after every number in either direction
} sortlab_float_order;

// Where a partition leaves its items.
typedef enum sortlab_layout {
  SORTLAB_TWO_OUTPUTS,
  SORTLAB_REVERSED_REAR, // all in keys_out: the selected, then the rejected in reverse order
  SORTLAB_IN_PLACE       // all in keys_in: the selected, then the rejected
} sortlab_layout;

// A compile-time choice, picked on the command line as variant@name.
typedef struct sortlab_config {
  const char *name;
  int64_t tile;      // items in a tile, or 0; the conformance suite tries sizes around it
  uint32_t promises; // in addition to the variant's
} sortlab_config;

typedef struct sortlab_variant {
  uint32_t abi_version; // SORTLAB_ABI_VERSION
  uint32_t size;        // sizeof(sortlab_variant)
  const char *name;
  const char *summary; // one line
  const char *serves;  // in words, the problems that `supports` accepts
  sortlab_op op;
  uint32_t promises;
  sortlab_float_order float_order;
  sortlab_layout layout;
  const sortlab_config *configs; // null, or ended by a null name
  const int64_t *edges;          // null, or the values of n where the path changes, ended by 0

  // Whether `run` can serve this problem on the current device.
  bool (*supports)(const sortlab_problem *problem);
  // The scratch memory that `run` needs for a supported problem.
  size_t (*scratch_bytes)(const sortlab_problem *problem);
  // Enqueues the work on a cudaStream_t. It does not allocate, wait, or keep state between calls.
  sortlab_result (*run)(const sortlab_problem *problem, const sortlab_buffers *buffers, void *stream);

  uint32_t features;  // the bits of sortlab_problem.features that it understands
  uint32_t alignment; // in bytes, if its arrays need more than that of their items
} sortlab_variant;

#ifdef __cplusplus
extern "C" {
#endif
// What libsortlab offers a program: stable, for every key and value type, and the fastest of ours.
extern const sortlab_variant sortlab_sort_auto, sortlab_merge_auto, sortlab_partition_auto,
    sortlab_top_k_auto, sortlab_order_by_auto;

// CUDA loads a kernel when it is first launched, and waits for the GPU to do so. This loads all of the
// library's kernels for the current device, so that no later call waits. It returns a cudaError_t.
int sortlab_load_kernels(void);
#ifdef __cplusplus
}
#endif

// 0 for the types that have no fixed size.
static inline int sortlab_key_bytes(sortlab_key key) {
  static const int bytes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 16, 2, 2, 4, 8, 0, 0};
  return bytes[key];
}

// The size of a problem's keys, of any type.
static inline int sortlab_key_width(const sortlab_problem *problem) {
  return problem->key == SORTLAB_USER ? problem->key_bytes : sortlab_key_bytes(problem->key);
}

static inline bool sortlab_key_is_float(sortlab_key key) { return key >= SORTLAB_F16 && key <= SORTLAB_F64; }

static inline bool sortlab_key_is_unsigned(sortlab_key key) {
  return key == SORTLAB_U8 || key == SORTLAB_U16 || key == SORTLAB_U32 || key == SORTLAB_U64;
}

// Whether every key of type `from` keeps its value in type `to`, so that a merge may convert it.
static inline bool sortlab_key_widens(sortlab_key from, sortlab_key to) {
  if (from == to || from == SORTLAB_USER || to == SORTLAB_USER)
    return from == to;
  if (sortlab_key_is_float(from) || sortlab_key_is_float(to))
    return from == SORTLAB_F32 && to == SORTLAB_F64;
  return sortlab_key_bytes(from) < sortlab_key_bytes(to) &&
         (sortlab_key_is_unsigned(from) || !sortlab_key_is_unsigned(to));
}

// Whether the values come from an input buffer, as opposed to being generated or absent.
static inline bool sortlab_value_is_stored(sortlab_value value) {
  return value == SORTLAB_VALUE_U32 || value == SORTLAB_VALUE_U64 || value == SORTLAB_VALUE_RECORD;
}

static inline int sortlab_value_bytes(const sortlab_problem *problem) {
  static const int bytes[] = {0, 4, 8, 4, 8, 4};
  return problem->value == SORTLAB_VALUE_RECORD ? problem->record_bytes : bytes[problem->value];
}

// Items in all rows together.
static inline int64_t sortlab_items(const sortlab_problem *problem) {
  return problem->rows > 0 && problem->n > 0 ? problem->rows * problem->n : 0;
}

static inline bool sortlab_is_segmented(const sortlab_problem *problem) {
  return (problem->features & SORTLAB_SEGMENTED) != 0;
}

static inline bool sortlab_has_strings(const sortlab_problem *problem) {
  for (int i = 0; i < problem->column_count && i < SORTLAB_MOST_COLUMNS; ++i)
    if (problem->columns[i].key == SORTLAB_STRING)
      return true;
  return false;
}

// The number of rows, or of segments.
static inline int64_t sortlab_ranges(const sortlab_problem *problem) {
  const int64_t ranges = sortlab_is_segmented(problem) ? problem->segments : problem->rows;
  return ranges > 0 && problem->rows > 0 && problem->n >= 0 ? ranges : 0;
}

// The slots that a top-k writes for each row or segment.
static inline int64_t sortlab_top_k_slots(const sortlab_problem *problem) {
  const int64_t slots = sortlab_is_segmented(problem) || problem->k < problem->n ? problem->k : problem->n;
  return slots > 0 ? slots : 0;
}

// The items that keys_out and values_out need room for.
static inline int64_t sortlab_output_items(const sortlab_problem *problem) {
  return problem->op == SORTLAB_TOP_K ? sortlab_ranges(problem) * sortlab_top_k_slots(problem)
                                      : sortlab_items(problem);
}

// One input of a problem. Only a merge has a right side.
typedef struct sortlab_side {
  int64_t count;
  sortlab_key key;
  int value_bytes; // 0 unless the values are stored
} sortlab_side;

static inline sortlab_side sortlab_input_side(const sortlab_problem *problem, bool right) {
  const int64_t items = sortlab_items(problem);
  const int64_t left = problem->op == SORTLAB_MERGE && items > 0 ? problem->left_n : items;
  const sortlab_key key = right ? problem->right_key : problem->left_key;
  const sortlab_value value = right ? problem->right_value : problem->left_value;
  sortlab_side side = {right ? items - left : left, key == SORTLAB_SAME_KEY ? problem->key : key, 0};
  if (sortlab_value_is_stored(problem->value))
    side.value_bytes = value == SORTLAB_VALUE_U32 ? 4 : sortlab_value_bytes(problem);
  return side;
}

#endif
