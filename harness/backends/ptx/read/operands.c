// The operands of an instruction. Whatever is not a register or a constant, such as a negated predicate, is
// computed into a new register by an instruction of its own.
#include "backends/ptx/read/decoder.h"

#include "base/memory.h"

#include <stdlib.h>

enum { BAD_OPERAND = INT32_MIN };

static const ptx_type ADDRESS_TYPE = {TYPE_UNSIGNED, 64}, PREDICATE_TYPE = {TYPE_PRED, 1};

int constant(decoder *d, uint64_t value) {
  program *p = d->p;
  uint64_t *place = map_at(&d->constants, value);
  if (*place == 0) {
    p->constants = grow(p->constants, (size_t)p->constant_count, sizeof *p->constants);
    for (int lane = 0; lane < LANES; ++lane)
      p->constants[p->constant_count][lane] = value;
    *place = (uint64_t)++p->constant_count;
  }
  return ~(int)(*place - 1);
}

instruction blank_instruction(const decoder *d, opcode op, const char *text) {
  instruction i = {
      op, .guard = NO_GUARD, .target = NOWHERE, .join = NOWHERE, .line = d->lines.current, .text = text};
  for (int k = 0; k < MAX_OUTPUTS; ++k)
    i.outputs[k] = REGISTER_SINK;
  for (int k = 0; k < MAX_INPUTS; ++k)
    i.inputs[k] = CONSTANT_ZERO;
  return i;
}

static int computed(decoder *d, const instruction *user, opcode op, ptx_type type, int a, int b) {
  instruction i = blank_instruction(d, op, user->text);
  i.type = i.source_type = type;
  i.outputs[i.output_count++] = d->p->register_count;
  i.inputs[i.input_count++] = a;
  i.inputs[i.input_count++] = b;
  APPEND(d->p->code, d->p->length, i);
  return d->p->register_count++;
}

static int special_register(decoder *d, const instruction *i, token name) {
  static const char *const names[REGISTER_FRAME] = {[REGISTER_TID] = "%tid",
                                                    [REGISTER_NTID] = "%ntid",
                                                    [REGISTER_CTAID] = "%ctaid",
                                                    [REGISTER_NCTAID] = "%nctaid",
                                                    [REGISTER_CLUSTERID] = "%clusterid",
                                                    [REGISTER_NCLUSTERID] = "%nclusterid",
                                                    [REGISTER_CLUSTER_CTAID] = "%cluster_ctaid",
                                                    [REGISTER_CLUSTER_NCTAID] = "%cluster_nctaid",
                                                    [REGISTER_CLUSTER_RANK] = "%cluster_ctarank",
                                                    [REGISTER_CLUSTER_SIZE] = "%cluster_nctarank",
                                                    [REGISTER_HAS_CLUSTERS] = "%is_explicit_cluster",
                                                    [REGISTER_LANE] = "%laneid",
                                                    [REGISTER_WARP] = "%warpid",
                                                    [REGISTER_SM] = "%smid",
                                                    [REGISTER_SM_COUNT] = "%nsmid",
                                                    [REGISTER_LANES_EQUAL] = "%lanemask_eq",
                                                    [REGISTER_LANES_BELOW] = "%lanemask_lt",
                                                    [REGISTER_LANES_UP_TO] = "%lanemask_le",
                                                    [REGISTER_LANES_ABOVE] = "%lanemask_gt",
                                                    [REGISTER_LANES_FROM] = "%lanemask_ge",
                                                    [REGISTER_DYNAMIC_SHARED_BYTES] = "%dynamic_smem_size",
                                                    [REGISTER_WORKSPACE_HIGH] = "%envreg1",
                                                    [REGISTER_WORKSPACE_LOW] = "%envreg2"};
  for (int r = 0; r < REGISTER_FRAME; ++r) {
    if (!names[r] || !token_is(name, names[r]))
      continue;
    d->p->reads_cluster_registers |= r >= REGISTER_CLUSTERID && r < REGISTER_LANE;
    if (r >= REGISTER_CLUSTER_RANK)
      return r;
    const token axis = take(&d->c);
    return token_is(axis, ".x")   ? r
           : token_is(axis, ".y") ? r + 1
           : token_is(axis, ".z") ? r + 2
                                  : BAD_OPERAND;
  }
  if (token_is(name, "%clock") || token_is(name, "%clock64") || token_is(name, "%globaltimer"))
    return computed(d, i, OP_CLOCK, ADDRESS_TYPE, CONSTANT_ZERO, CONSTANT_ZERO);
  return token_is(name, "WARP_SZ") ? constant(d, LANES) : BAD_OPERAND;
}

static int top_level_address(decoder *d, definition *found) {
  if (found->is_function) {
    routine_of(d, found);
    return constant(d, FUNCTION_ADDRESSES + (uint64_t)(found - d->p->from->definitions));
  }
  return constant(d, found->variable.space == SPACE_SHARED ? shared_address(d, found)
                                                           : d->place_variable(d->p->from, found));
}

// A decimal fraction takes the type of the instruction.
static int read_number(decoder *d, const instruction *i) {
  cursor digits = d->c;
  const bool negative = take_if(&digits, "-");
  if (!memchr(digits.next.at, '.', (size_t)digits.next.length))
    return constant(d, take_integer(&d->c));
  const double wide = (negative ? -1 : 1) * strtod(take(&digits).at, NULL);
  const float narrow = (float)wide;
  uint64_t bits = 0;
  memcpy(&bits, i->source_type.bits == 64 ? (const void *)&wide : &narrow, i->source_type.bits == 64 ? 8 : 4);
  d->c = digits;
  return constant(d, bits);
}

// The value of an operand is that of the result plus `*offset`.
static int read_base(decoder *d, instruction *i, int64_t *offset) {
  if (at_number(&d->c) || token_is(d->c.next, "-"))
    return read_number(d, i);
  const token name = take(&d->c);
  const symbol s = look_up(d, name, d->scope);
  definition *global = s.kind == SYMBOL_NONE ? module_find(d->p->from, name) : NULL;
  switch (s.kind) {
  case SYMBOL_REGISTER: return (int)s.value;
  case SYMBOL_IN_FRAME:
    i->space = i->space == SPACE_PARAM ? SPACE_LOCAL : i->space;
    *offset = (int64_t)s.value;
    return REGISTER_FRAME;
  case SYMBOL_ARGUMENT:
  case SYMBOL_SHARED: return constant(d, s.value);
  default: return global ? top_level_address(d, global) : special_register(d, i, name);
  }
}

static bool read_input(decoder *d, instruction *i) {
  const bool is_address = take_if(&d->c, "["), is_negated = take_if(&d->c, "!");
  int64_t offset = 0;
  d->read_predicate = look_up(d, d->c.next, d->scope).is_predicate;
  int operand = read_base(d, i, &offset);
  if (take_if(&d->c, "+") || token_is(d->c.next, "-"))
    offset = (int64_t)((uint64_t)offset + take_integer(&d->c));
  if (operand == BAD_OPERAND || i->input_count >= (is_address ? MAX_ADDRESSES : MAX_INPUTS) ||
      (is_address && !take_if(&d->c, "]")))
    return false;
  if (is_address)
    i->offsets[i->input_count] = offset;
  else if (offset != 0)
    operand = computed(d, i, OP_ADD, ADDRESS_TYPE, operand, constant(d, (uint64_t)offset));
  if (is_negated)
    operand = computed(d, i, OP_NOT, PREDICATE_TYPE, operand, CONSTANT_ZERO);
  i->inputs[i->input_count++] = operand;
  return true;
}

static bool read_output(decoder *d, instruction *i) {
  const token name = take(&d->c);
  const symbol s = look_up(d, name, d->scope);
  if (i->output_count == MAX_OUTPUTS || (s.kind != SYMBOL_REGISTER && !token_is(name, "_")))
    return false;
  i->outputs[i->output_count++] = s.kind == SYMBOL_REGISTER ? (int)s.value : REGISTER_SINK;
  return true;
}

// One operand, or a vector of them in braces.
static bool read_group(decoder *d, instruction *i, bool (*read)(decoder *, instruction *)) {
  if (!take_if(&d->c, "{"))
    return read(d, i);
  bool good = read(d, i);
  while (good && take_if(&d->c, ","))
    good = read(d, i);
  return good && take_if(&d->c, "}");
}

// The carry flag is a register like any other.
static void add_carry(instruction *i) {
  enum { CARRY_INPUT = 3 };
  if (i->op == OP_ADDC || i->op == OP_SUBC || i->op == OP_MADC) {
    i->inputs[CARRY_INPUT] = REGISTER_CARRY;
    i->input_count = CARRY_INPUT + 1;
  }
  if (i->flags & FLAG_CARRY_OUT) {
    i->outputs[1] = REGISTER_CARRY;
    i->output_count = 2;
  }
}

// cp.async may take a predicate that says to read nothing, in place of the number of bytes to read.
static void size_ignored_source(decoder *d, instruction *i) {
  const int size = computed(d, i, OP_SELP, ADDRESS_TYPE, CONSTANT_ZERO, i->inputs[2]);
  instruction *choice = &d->p->code[d->p->length - 1];
  choice->inputs[choice->input_count++] = i->inputs[3];
  i->inputs[3] = size;
}

bool read_operands(decoder *d, instruction *i, bool has_result) {
  bool good = !has_result || (read_group(d, i, read_output) && (!take_if(&d->c, "|") || read_output(d, i)));
  for (bool more = has_result ? take_if(&d->c, ",") : !token_is(d->c.next, ";"); good && more;
       more = take_if(&d->c, ",")) {
    good = read_group(d, i, read_input);
    if (good && i->op == OP_CP_ASYNC && i->input_count == 4 && d->read_predicate)
      size_ignored_source(d, i);
  }
  if (good && (i->op == OP_MAPA || i->op == OP_GETCTARANK)) {
    i->inputs[2] = REGISTER_CLUSTER_RANK;
    i->input_count = 3;
    d->p->reads_cluster_registers = true;
  }
  if (i->flags & FLAG_CACHE_POLICY && i->input_count > 0)
    i->inputs[--i->input_count] = CONSTANT_ZERO;
  if (i->space == SPACE_PARAM && d->routine > 0) // a function's parameters are in its frame
    i->space = SPACE_LOCAL;
  add_carry(i);
  return good && token_is(d->c.next, ";");
}

static bool read_argument(decoder *d, parameter *argument) {
  const symbol s = look_up(d, take(&d->c), d->scope);
  *argument = (parameter){s.value, s.count};
  return s.kind == SYMBOL_IN_FRAME;
}

bool read_call(decoder *d, instruction *i) {
  call_site call = {d->routine, NOWHERE};
  if (take_if(&d->c, "(") &&
      !(read_argument(d, &call.arguments.result) && take_if(&d->c, ")") && take_if(&d->c, ",")))
    return false;
  const definition *callee = module_find(d->p->from, d->c.next);
  if (callee && callee->is_function && !callee->is_kernel) {
    take(&d->c);
    call.callee = routine_of(d, callee);
  } else if (read_input(d, i)) {
    d->calls_indirectly = true;
  } else {
    return false;
  }
  bool good = true;
  if (take_if(&d->c, ",") && take_if(&d->c, "("))
    for (bool more = !token_is(d->c.next, ")"); good && more; more = take_if(&d->c, ",")) {
      APPEND(call.arguments.at, call.arguments.count, (parameter){0});
      good = read_argument(d, &call.arguments.at[call.arguments.count - 1]);
    }
  i->target = d->p->call_count;
  APPEND(d->p->calls, d->p->call_count, call);
  return good;
}
