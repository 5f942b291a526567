#include "data/dataset.h"

#include "base/fail.h"
#include "base/hash.h"
#include "base/random.h"
#include "data/keys.h"

#include <stdlib.h>
#include <string.h>

void dataset_load(dataset *d) {
  for (int i = 0; i < d->file_count; ++i) {
    char digits[SHA256_DIGITS + 1];
    file_view file = file_open(d->paths[i], MAX_DATA_BYTES);
    if (d->options.order_by)
      d->table = table_file_parse(file, d->options);
    else
      d->files[i] = data_file_parse(file, d->options);
    sha256(file.at, file.bytes, digits);
    file_close(&file);
    text_add(&d->name, "%s%s", i ? " " : "", basename(d->paths[i]));
    text_add(&d->sha256, "%s%s", i ? " " : "", digits);
    if (d->options.order_by) {
      d->digest = digest_string(digest_string(d->options.header, digits), d->options.order_by);
      return;
    }
    const sortlab_key type = npy_key_type(&d->files[i], d->paths[i], d->options.key);
    if (d->options.key && type != d->options.key)
      fail("--key disagrees with '%s', which gives %s", d->paths[i], KEY_NAMES[type]);
    if (i > 0 && type != d->key)
      fail("the two inputs of a sweep must have one key type, not %s and %s", KEY_NAMES[d->key],
           KEY_NAMES[type]);
    d->key = type;
    d->digest = digest_bytes(digest_string(d->digest, digits), d->files[i].items.data,
                             array_bytes(d->files[i].items));
  }
}

// Makes the first `count` items a random draw from all, in random order.
static void shuffle_front(array items, int64_t count, uint64_t seed) {
  random_stream random = {seed};
  char held[SORTLAB_MOST_KEY_BYTES];
  for (int64_t i = 0; i < count; ++i) {
    char *own = array_at(items, i), *other = array_at(items, i + random_below(&random, items.count - i));
    memcpy(held, own, (size_t)items.width);
    memmove(own, other, (size_t)items.width);
    memcpy(other, held, (size_t)items.width);
  }
}

array dataset_keys(const dataset *d, const sortlab_problem *p, bool right, uint64_t seed) {
  const bool own_file = right && d->file_count == 2;
  const int64_t first = right && !own_file ? p->left_n : 0, end = first + sortlab_input_side(p, right).count;
  if (!d->shuffle)
    return array_copy(array_view(d->files[own_file].items, first, end));
  array all = array_copy(d->files[own_file].items);
  shuffle_front(all, end, seed);
  const array drawn = array_copy(array_view(all, first, end));
  array_free(&all);
  return drawn;
}

void dataset_add_options(text *to, const dataset *d) {
  for (int i = 0; i < d->file_count; ++i) {
    text_add(to, " --input ");
    text_add_shell(to, d->paths[i]);
  }
  if (d->options.format != FORMAT_AUTO)
    text_add(to, " --format %s", DATA_FORMAT_NAMES[d->options.format]);
  if (d->options.column) {
    text_add(to, " --column ");
    text_add_shell(to, d->options.column);
  }
  if (d->options.order_by) {
    text_add(to, " --order-by ");
    text_add_shell(to, d->options.order_by);
  }
  if (d->options.header != HEADER_AUTO)
    text_add(to, " --header %s", d->options.header == HEADER_YES ? "yes" : "no");
  text_add(to, "%s", d->shuffle ? " --shuffle" : "");
}

void dataset_free(dataset *d) {
  for (int i = 0; i < d->file_count; ++i) {
    free(d->paths[i]);
    array_free(&d->files[i].items);
  }
  free(d->options.column);
  free(d->options.order_by);
  table_file_free(&d->table);
  text_free(&d->name);
  text_free(&d->sha256);
}
