// The sorts of <sortlab/sort.cuh>, called as a user would, so that they can be verified and timed beside
// `auto`.
#include "peers/peer.cuh"

#include <sortlab/sort.cuh>

namespace sortlab {
namespace {

using Keys = UserKeyOr<KeyTypes<SORTLAB_U32, SORTLAB_F64>>;

cudaError_t call(const Problem &p, const Buffers &b, void *scratch, size_t &bytes, Stream stream) {
  return Keys::with(p, b, [&](const auto *in, auto *out, auto named) {
    const auto sort = [&](auto... options) {
      if (p.value == SORTLAB_VALUE_NONE)
        return sort_keys(scratch, bytes, in, out, p.n, options...);
      return sort_pairs(scratch, bytes, in, out, static_cast<const u32 *>(b.values_in),
                        static_cast<u32 *>(b.values_out), p.n, options...);
    };
    if constexpr (decltype(named)::NAME == SORTLAB_USER)
      return sort(CountedLess(b), stream);
    else
      return sort(stream);
  });
}

bool supports(const Problem *p) {
  return Keys::has(p->key) && p->rows <= 1 && !p->descending && has_plain_order(*p) &&
         (p->value == SORTLAB_VALUE_NONE || p->value == SORTLAB_VALUE_U32);
}

constexpr char PATH[] = "sort";

} // namespace

SORTLAB_VARIANT(sort, header) =
    make_variant<SORTLAB_SORT, supports, cub_scratch_bytes<call>, cub_enqueue<call, PATH>>({
        .name = "header",
        .summary = "sort_keys and sort_pairs of <sortlab/sort.cuh>",
        .serves = "one ascending row of u32 or f64 keys, alone or with u32 values",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_PEER | SORTLAB_ANY_KEY,
    });

} // namespace sortlab
