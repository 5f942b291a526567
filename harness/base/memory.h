// Host memory. Running out of it ends the program with a message.
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Loops over fewer items than this stay on one thread.
enum { PARALLEL_FROM = 1 << 16 };

void *allocate_zeroed(size_t count, size_t size);
char *copy_string(const char *string);

// Makes room for one more element after `count`, and returns the list, which may have moved.
void *grow(void *list, size_t count, size_t size);
#define APPEND(list, count, ...)                                                                             \
  ((list) = grow(list, (size_t)(count), sizeof *(list)), (list)[(count)++] = (__VA_ARGS__))

// Items of one width. Large arrays are recycled, because page faults cost more than filling them does.
typedef struct array {
  void *data;
  int64_t count;
  int width; // 0 if the array is absent
} array;

array array_new(int64_t count, int width);
array array_copy(array source);
void array_reverse(array items);
void array_free(array *items);

static inline size_t array_bytes(array items) { return (size_t)items.count * (size_t)items.width; }
static inline char *array_at(array items, int64_t i) { return (char *)items.data + i * items.width; }

// Items [begin, end) of an array, which keeps owning them.
static inline array array_view(array items, int64_t begin, int64_t end) {
  return (array){array_at(items, begin), end - begin, items.width};
}

// memcpy, on all cores when that pays.
void copy_bytes(void *to, const void *from, size_t bytes);

size_t host_memory_bytes(void);

#endif
