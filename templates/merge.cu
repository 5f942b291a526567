// Merging by search, as a start: an item's place is its index plus the number of the other side's keys
// that go before it.
//
// Cost: a binary search in global memory for each item.
#include "core/counting.cuh"
#include "core/order.cuh"
#include "core/values.cuh"
#include "core/variant.cuh"

namespace sortlab {
namespace { // or kernels of the same name in two variants would merge at link time

constexpr int THREADS = 256;
constexpr int64_t EDGES[] = {THREADS, 0}; // `sortlab verify` tries the sizes around these

// A rank is an unsigned number that orders as its key does, whatever the type and direction. A user's
// key is its own rank, and only `less` can compare it.
template <class Order>
__global__ void merge(Buffers b, i64 left_n, i64 n, Order order, ValueSource values) {
  using Key = typename Order::Key;
  Counter count(b.tally); // count(...) around a comparison costs the timed build nothing
  const auto less = [&](Key x, Key y) { return count(order.less(order.rank(x), order.rank(y))); };
  const i64 item = i64(blockIdx.x) * THREADS + threadIdx.x; // through the left input, then the right
  if (item >= n)
    return;
  const bool is_left = item < left_n;
  const i64 index = is_left ? item : item - left_n;
  const Key key = static_cast<const Key *>(is_left ? b.keys_in : b.right_keys)[index];
  const Key *others = static_cast<const Key *>(is_left ? b.right_keys : b.keys_in);

  i64 before = 0;
  for (i64 end = is_left ? n - left_n : left_n; before < end;) {
    const i64 middle = (before + end) / 2;
    if (is_left ? less(others[middle], key) : !less(key, others[middle])) // on a tie the left goes first
      before = middle + 1;
    else
      end = middle;
  }
  static_cast<Key *>(b.keys_out)[index + before] = key;
  if (values.stored && !is_left)
    values.stored = b.right_values;
  values.move(b.values_out, index + before, 0, values.stored ? index : item);
}

// The conformance suite tries all that this accepts.
bool supports(const Problem *p) {
  return p->discard == SORTLAB_DISCARD_NOTHING && !p->left_key && !p->right_key && !p->left_value &&
         !p->right_value && p->n / THREADS < INT32_MAX;
}

// make_variant has already answered empty ranges and bad buffers.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_exact_order(p, [&](auto order) {
    ValueSource values = ValueSource::of(p, b);
    if (p.left_n == 0 && sortlab_value_is_stored(p.value)) // an empty side may have no buffer
      values.stored = b.right_values;
    launch(merge<decltype(order)>, {ceil_div(p.n, THREADS), THREADS}, stream, b, p.left_n, p.n, order,
           values);
    return took("search");
  });
}

} // namespace

SORTLAB_VARIANT(merge, new_variant) = make_variant<SORTLAB_MERGE, supports, no_scratch, enqueue>({
    .name = "new_variant",
    .summary = "each item searches the other input",
    .serves = "merges of one key and value type, with both outputs",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_ANY_KEY,
    .edges = EDGES,
});

} // namespace sortlab
