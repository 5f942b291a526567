// One block sorts a row by distributing it into bins; see common/bin_sorter.cuh. Its work grows with n, not
// with the next power of two.
//
// Cost: one read and one write of the data, and about ten accesses to shared memory a key. Rows that crowd
// around a few values cost several times that.
#include "common/bin_sorter.cuh"
#include "common/row_job.cuh"
#include "common/shapes.cuh"

namespace {

using Shapes =
    ShapeList<Shape<32, 12>, Shape<64, 12>, Shape<128, 12>, Shape<256, 12>, Shape<512, 12>, Shape<1024, 12>>;

template <class Sorter, class Packing>
__global__ void __launch_bounds__(Sorter::THREADS)
    sort_row(RowJob<typename Packing::Order> job, Packing packing) {
  const i64 start = i64(blockIdx.x) * job.n;
  const auto load = [&](u32 position) { return job.load(start + position); };
  dynamic_shared<Sorter>().sort_items(
      packing, job.n, load, [](int i) { return i; },
      [&](int place, auto word) {
        job.store(start, place, packing.position_of(word), packing.key_of(word, load));
      });
}

template <class Visit>
auto with_sorter(const Problem &p, Visit visit) {
  return Shapes::with(Shapes::config_for_row(p), [&](auto shape) {
    return with_packing(p, ties_can_differ(p), [&](auto packing) {
      using Packing = decltype(packing);
      return visit(TypeOf<BinSorter<typename Packing::Word, shape.THREADS, shape.ITEMS>>{}, packing, shape);
    });
  });
}

bool supports(const Problem *p) {
  return p->key != SORTLAB_I128 && is_row_problem(*p) && with_sorter(*p, [](auto sorter, auto, auto) {
           return sizeof(typename decltype(sorter)::type) <= shared_memory_limit();
         });
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_sorter(p, [&](auto sorter, auto packing, auto shape) {
    using Sorter = typename decltype(sorter)::type;
    launch(sort_row<Sorter, decltype(packing)>, {p.rows, Sorter::THREADS, sizeof(Sorter)}, stream,
           {p, b, packing.order}, packing);
    return took(shape.NAME.chars);
  });
}

} // namespace

SORTLAB_VARIANT(sort, block_bins) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "block_bins",
    .summary = "a block distributes a row into bins of about one key",
    .serves = "rows of up to 12288 or a config's tile, keys of up to 64 bits, every value type",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Shapes::CONFIGS,
    .supports = supports,
    .scratch_bytes = no_scratch,
    .run = checked<supports, no_scratch, enqueue>,
};
