// Decoding a kernel statement by statement, and then each function that it mentions.
#include "backends/ptx/read/decoder.h"

#include "base/fail.h"
#include "base/memory.h"

#include <stdlib.h>

static void use_label(decoder *d, int place) {
  APPEND(d->uses, d->use_count, (label_use){take(&d->c), d->scope, place});
}

static bool read_guard(decoder *d, instruction *i) {
  if (!take_if(&d->c, "@"))
    return true;
  i->guard_is_negated = take_if(&d->c, "!");
  const symbol s = look_up(d, take(&d->c), d->scope);
  i->guard = s.kind == SYMBOL_REGISTER ? (int)s.value : NO_GUARD;
  return s.kind == SYMBOL_REGISTER;
}

static bool read_indexed_branch(decoder *d, instruction *i) {
  const symbol index = look_up(d, take(&d->c), d->scope);
  take_if(&d->c, ",");
  const symbol list = look_up(d, take(&d->c), d->scope);
  i->inputs[i->input_count++] = index.kind == SYMBOL_REGISTER ? (int)index.value : CONSTANT_ZERO;
  i->target = (int)list.value;
  return index.kind == SYMBOL_REGISTER && list.kind == SYMBOL_JUMP_LIST;
}

static void read_instruction(decoder *d) {
  instruction i = blank_instruction(d, OP_MISSING, NULL);
  bool good = read_guard(d, &i);
  i.text = d->c.next.at;
  const cursor start = d->c;
  const bool has_result = read_mnemonic(&d->c, &i);
  if (i.op == OP_BRA && good)
    use_label(d, d->p->length);
  else if (i.op == OP_BRX)
    good &= read_indexed_branch(d, &i);
  else if (i.op == OP_CALL)
    good &= read_call(d, &i);
  else if (i.op != OP_MISSING && i.op != OP_HINT)
    good &= read_operands(d, &i, has_result);
  if (!good) {
    i.op = OP_MISSING;
    d->c = start;
  }
  i.op = i.op == OP_RET && d->routine == 0 ? OP_EXIT : i.op;
  skip_statement(&d->c);
  APPEND(d->p->code, d->p->length, i);
}

static void read_label(decoder *d) {
  program *p = d->p;
  const token name = take(&d->c);
  take(&d->c);
  if (!take_if(&d->c, ".branchtargets")) {
    define(d, name, (symbol){SYMBOL_LABEL, (uint64_t)p->length});
    return;
  }
  const int list = p->jump_count;
  define(d, name, (symbol){SYMBOL_JUMP_LIST, (uint64_t)list});
  APPEND(p->jump_lists, p->jump_count, 0);
  do {
    use_label(d, ~p->jump_count);
    APPEND(p->jump_lists, p->jump_count, NOWHERE);
    p->jump_lists[list]++;
  } while (take_if(&d->c, ","));
  skip_statement(&d->c);
}

static void read_body(decoder *d) {
  const int outermost = d->scope;
  do {
    if (at_end(&d->c))
      fail("the PTX ends within a function");
    if (take_if(&d->c, "{"))
      open_scope(d);
    else if (take_if(&d->c, "}"))
      close_scope(d);
    else if (take_if(&d->c, ".loc"))
      track_line(&d->lines, &d->c);
    else if (take_if(&d->c, ".pragma") || take_if(&d->c, ".callprototype") || token_is(d->c.next, ";"))
      skip_statement(&d->c);
    else if (at_directive(&d->c))
      read_declaration(d);
    else if (token_is(cursor_at(d->c.rest).next, ":"))
      read_label(d);
    else
      read_instruction(d);
  } while (d->scope != outermost);
}

static void resolve_labels(decoder *d) {
  for (const label_use *use = d->uses; use && use < d->uses + d->use_count; ++use) {
    const symbol s = look_up(d, use->name, use->scope);
    if (s.kind != SYMBOL_LABEL)
      fail("the PTX branches to '%.*s', which is not a label", use->name.length, use->name.at);
    *(use->place >= 0 ? &d->p->code[use->place].target : &d->p->jump_lists[~use->place]) = (int)s.value;
  }
}

static void decode_routine(decoder *d) {
  program *p = d->p;
  const definition *source = p->routines[d->routine].source;
  p->routines[d->routine].first = p->length;
  if (source->has_body && (d->routine == 0 || !source->is_kernel)) {
    d->c = cursor_at(source->signature);
    d->scope = NOWHERE;
    d->scope_count = d->symbol_count = d->use_count = 0;
    d->frame_bytes = 0;
    open_scope(d);
    read_signature(d);
    read_body(d);
    APPEND(p->code, p->length, blank_instruction(d, d->routine == 0 ? OP_EXIT : OP_RET, "ret;"));
    resolve_labels(d);
    map_free(&d->names);
  }
  p->routines[d->routine].end = p->length;
}

program program_decode(module *m, const definition *kernel, variable_placer place) {
  program p = {m, .register_count = FIXED_REGISTERS};
  decoder d = {&p, place, .lines.in = m};
  if (!kernel->has_body)
    fail("the PTX has no code for %.*s", kernel->name.length, kernel->name.at);
  constant(&d, 0);
  APPEND(p.shared, p.shared_count, (shared_array){cursor_at("").next, SHARED_MARGIN});
  routine_of(&d, kernel);
  for (; d.routine < p.routine_count; ++d.routine) {
    decode_routine(&d);
    for (int i = 0; d.calls_indirectly && i < m->definition_count; ++i)
      if (m->definitions[i].is_in_table)
        routine_of(&d, &m->definitions[i]);
  }
  map_free(&d.lines.chains);
  map_free(&d.constants);
  map_free(&d.shared_addresses);
  free(d.scopes);
  free(d.symbols);
  free(d.uses);
  return p;
}

void program_drop_code(program *p) {
  free(p->code);
  free(p->constants);
  p->code = NULL;
  p->constants = NULL;
}
