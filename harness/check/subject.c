#include "check/subject.h"

#include "base/hash.h"
#include "check/watch.h"

sortlab_problem subject_problem(const subject *who, sortlab_problem problem) {
  problem.config = who->config;
  return problem;
}

uint64_t subject_key(const subject *who, const sortlab_problem *p) {
  const int64_t fields[] = {p->op,        p->key,          p->value,         p->rows,
                            p->n,         p->record_bytes, p->counter_start, p->counter_step,
                            p->discard,   p->comparator,   p->descending,    p->has_bit_range,
                            p->begin_bit, p->end_bit,      p->left_n,        p->left_key,
                            p->right_key, p->left_value,   p->right_value,   p->select_by,
                            p->features,  p->wide_offsets, p->segments,      p->k};
  const uint64_t of_columns =
      digest_bytes(digest_string(0, who->label), p->columns, (size_t)p->column_count * sizeof *p->columns);
  return digest_bytes(of_columns, fields, sizeof fields);
}

// Returns false if the question is known to be fatal.
static bool begin_question(const subject *who, const sortlab_problem *problem) {
  enum { SECONDS = 60 }; // a Python peer may import its library now
  const uint64_t key = subject_key(who, problem);
  if (watch_verdict(key))
    return false;
  watch_begin(key, SECONDS);
  return true;
}

bool subject_supports(const subject *who, sortlab_problem problem) {
  problem = subject_problem(who, problem);
  const bool supported = who->variant->op == problem.op &&
                         (!begin_question(who, &problem) || call_supports(&who->entry, problem));
  watch_end();
  return supported;
}

size_t subject_scratch(const subject *who, sortlab_problem problem) {
  problem = subject_problem(who, problem);
  const size_t bytes = subject_supports(who, problem) && begin_question(who, &problem)
                           ? call_scratch_bytes(&who->entry, problem)
                           : 0;
  watch_end();
  return bytes;
}

bool subject_can_align(const subject *who, const test_case *c) {
  return who->variant->alignment <= 1 || case_value(c, AXIS_MISALIGN) == 0;
}
