// The fastest of our stable sorts for the problem, by the table in choices.inc.
//
// Cost: that of the sort that `path` names.
#include "core/tuning.cuh"
#include "device/copy_rows.cuh"

#ifdef SORTLAB_USER_KEY
#define CHOICES "sort/choices_for_any_key.inc"
#else
#define CHOICES "sort/choices.inc"
#endif

#define CHOICE SORTLAB_DECLARE_CHOICE
#include CHOICES
#undef CHOICE
#define CHOICE SORTLAB_LIST_CHOICE

namespace sortlab::choices {
namespace {

constexpr Line LINES[] = {
#include CHOICES
};
constexpr int64_t EDGES[] = {16, 4096, 8704, 0};

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const bool is_copy =
      p.n == 1 && p.comparator == SORTLAB_COMPARE_KEYS && (shapes_of(p) & (ROWS | FEW_ITEMS)) == ROWS;
  return is_copy ? copy_rows(p, b, stream) : choose(LINES, p).run(p, b, stream);
}

} // namespace

SORTLAB_VARIANT(sort,
                auto) = make_segmented_variant<SORTLAB_SORT, supports<LINES>, scratch_bytes<LINES>, enqueue>({
    .name = "auto",
    .summary = "the fastest of our stable sorts for the case",
    .serves = "every sort, of rows or of segments",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT |
                SORTLAB_ANY_KEY,
    .edges = EDGES,
});

} // namespace sortlab::choices
