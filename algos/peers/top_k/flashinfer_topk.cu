// FlashInfer's TopKDispatch, from the headers that FLASHINFER names. It sorts its winners only if the problem
// asks for that, and can sort no more than 2048.
//
// Where several blocks share a row, they meet in states that must start as zeros. FlashInfer's Python keeps
// one such buffer between calls. Scratch has arbitrary contents, so those calls pay for a fill here.
#include "core/wrap.cuh"
#include "peers/peer.cuh"

#include <flashinfer/math.cuh>
#include <flashinfer/topk.cuh>

SORTLAB_FLAGS("--expt-relaxed-constexpr -w")

namespace sortlab {
namespace {

namespace theirs = ::flashinfer::sampling;
using Keys = KeyTypes<SORTLAB_F32, SORTLAB_BF16>;
constexpr i64 MOST_SORTED = 2048;

// The blocks of a row hold it in shared memory, and wait for each other. If they are more than can be
// resident, FlashInfer launches them all the same, and hangs.
bool fits_resident_blocks(const Problem &p) {
  constexpr i64 OTHER_SHARED_BYTES = 8 << 10;
  return p.n * sortlab_key_bytes(p.key) <=
         multiprocessors() * (i64(shared_memory_limit()) - OTHER_SHARED_BYTES);
}

bool supports(const Problem *p) {
  return Keys::has(p->key) && p->value == SORTLAB_VALUE_INDEX && p->descending && p->k <= p->n &&
         sortlab_items(p) <= INT32_MAX && fits_resident_blocks(*p) && (p->unordered || p->k <= MOST_SORTED);
}

size_t scratch_bytes(const Problem *p) {
  return minimum(p->rows, multiprocessors()) * sizeof(theirs::RadixRowState);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  bool filters = false;
  accepted(Keys::with(p, b, [&](const auto *keys, auto *keys_out, auto) {
    using Key = std::remove_pointer_t<decltype(keys_out)>;
    constexpr auto ANY_TIE = theirs::TopKTieBreak::None;
    filters = theirs::ShouldUseFilteredTopK<Key>(p.rows, p.k, p.n, false, ANY_TIE);
    if (!filters)
      fill_bytes(b.scratch, 0, scratch_bytes(&p), stream);
    return theirs::TopKDispatch(const_cast<Key *>(keys), static_cast<int *>(b.values_out), keys_out, p.rows,
                                p.k, p.n, static_cast<theirs::RadixRowState *>(b.scratch), !p.unordered,
                                false, ANY_TIE, stream);
  }));
  return took(filters ? "FilteredTopK" : "RadixTopKMultiCTA");
}

} // namespace

SORTLAB_VARIANT(top_k, flashinfer_topk) = make_variant<SORTLAB_TOP_K, supports, scratch_bytes, enqueue>({
    .name = "flashinfer_topk",
    .summary = "flashinfer::sampling::TopKDispatch",
    .serves = "the greatest f32 or bf16 keys of rows that fit the whole GPU's shared memory, with index "
              "values; k up to 2048 unless unordered",
    .promises = SORTLAB_NEVER_WAITS | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_UNSUPPORTED,
    .alignment = 16,
});

} // namespace sortlab
