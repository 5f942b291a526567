// The state of decoding, which declarations.c, operands.c and decode.c share.
#ifndef PTX_DECODER_H
#define PTX_DECODER_H

#include "backends/ptx/read/lines.h"
#include "backends/ptx/read/program.h"

typedef enum symbol_kind {
  SYMBOL_NONE,
  SYMBOL_REGISTER,
  SYMBOL_LABEL,
  SYMBOL_JUMP_LIST,
  SYMBOL_IN_FRAME, // a local variable, or a parameter of a function
  SYMBOL_ARGUMENT, // a parameter of the kernel
  SYMBOL_SHARED
} symbol_kind;

typedef struct symbol {
  symbol_kind kind;
  uint64_t value; // a register, an instruction, an offset or an address
  size_t count;   // of bytes, or of the registers that `%r<9>` declares
  bool is_predicate;
} symbol;

// A use of a label, which may be defined later.
typedef struct label_use {
  token name;
  int scope;
  int place; // an instruction, or the complement of a place in the jump lists
} label_use;

typedef struct scope {
  int parent;
  size_t frame_bytes; // in use when it opened
} scope;

typedef struct decoder {
  program *p;
  variable_placer place_variable;
  cursor c;
  line_tracker lines;
  map constants, shared_addresses;
  bool calls_indirectly;
  bool read_predicate; // the latest input was one
  // Of the routine being decoded.
  int routine, scope, scope_count, symbol_count, use_count;
  size_t frame_bytes;
  map names;
  scope *scopes;
  symbol *symbols;
  label_use *uses;
} decoder;

// In declarations.c.
void open_scope(decoder *d);
void close_scope(decoder *d);
void define(decoder *d, token name, symbol meaning);
symbol look_up(const decoder *d, token name, int from_scope);
void read_signature(decoder *d);
void read_declaration(decoder *d);
uint32_t shared_address(decoder *d, const definition *variable);
int routine_of(decoder *d, const definition *function);

// In operands.c. Each returns false if it meets something that we lack.
int constant(decoder *d, uint64_t value);
instruction blank_instruction(const decoder *d, opcode op, const char *text);
bool read_operands(decoder *d, instruction *i, bool has_result);
bool read_call(decoder *d, instruction *i);

#endif
