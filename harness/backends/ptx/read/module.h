// The PTX of one source file. Only its outline is read here: a function is decoded when it is first launched.
#ifndef PTX_MODULE_H
#define PTX_MODULE_H

#include "backends/ptx/read/instruction.h"
#include "base/map.h"

#include <stddef.h>

// What comes before the name in a declaration, such as `.extern .shared .align 16 .b8`.
typedef struct attributes {
  ptx_space space;
  ptx_type type;
  size_t alignment, element_bytes;
  bool is_extern;
} attributes;

attributes take_attributes(cursor *c);

// Takes the `[4][8]` after a name, and returns the size of the whole.
size_t take_dimensions(cursor *c, const attributes *of);

// A function or variable at the top level.
typedef struct definition {
  token name;
  const char *start, *end; // its text
  bool is_function, is_kernel, has_body;
  bool is_in_table;      // a variable that has been placed holds the address of this function
  const char *signature; // a function's: what follows `.entry` or `.func`
  attributes variable;
  size_t bytes;
  const char *initialiser; // null, or what follows the `=`
  uint64_t address;        // in device memory, once it has been given a place
} definition;

typedef struct module {
  const char *text;
  int architecture; // such as 90
  definition *definitions;
  int definition_count;
  map by_name;  // 1 + the place of a definition
  token *files; // the paths of the sources, by their numbers
  int file_count;
} module;

// The text must end with a NUL, and outlive the module.
module module_read(const char *text);

// Null if there is none.
definition *module_find(const module *m, token name);

#endif
