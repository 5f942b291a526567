// Moving the items of block tiles from one pair of buffers to the next.
#pragma once

#include "block/tile.cuh"
#include "core/values.cuh"

namespace sortlab {

// Generated values travel as 32-bit positions until the last move.
template <class Key>
struct Move {
  const Key *keys_in;
  Key *keys_out;
  const void *values_in;
  void *values_out;
  int bytes_in, bytes_out; // of a value; `bytes_in` is 0 for positions that are still to be generated
  u32 start, step;         // of a counter

  // From a problem's inputs straight to its outputs.
  static Move of(const sortlab_problem &p, const sortlab_buffers &b) {
    const ValueSource source = ValueSource::of(p, b);
    return {static_cast<const Key *>(b.keys_in),
            static_cast<Key *>(b.keys_out),
            source.stored,
            b.values_out,
            source.stored ? source.bytes : 0,
            source.bytes,
            source.start,
            source.step};
  }

  // The first part of this move, which ends in other buffers.
  Move as_far_as(Key *keys, void *values) const {
    return {keys_in, keys, values_in, values, bytes_in, bytes_in == 8 ? 8 : minimum(bytes_out, 4), 0, 1};
  }

  // What is left of this move after such a part.
  Move after(const Move &part) const {
    return {part.keys_out, keys_out, part.values_out, values_out, part.bytes_out, bytes_out, start, step};
  }

  DEVICE Move from_item(i64 first) const {
    return {keys_in + first,
            keys_out + first,
            static_cast<const char *>(values_in) + first * bytes_in,
            static_cast<char *>(values_out) + first * bytes_out,
            bytes_in,
            bytes_out,
            start,
            step};
  }

  DEVICE void put_value(u32 to, u32 narrow) const {
    if (bytes_out == 4)
      static_cast<u32 *>(values_out)[to] = start + narrow * step;
    else
      static_cast<u64 *>(values_out)[to] = narrow;
  }

  // Writes staged items to the places from `to` on, in their order. 4-byte values must be on their way to
  // tile.spare. for_each_item(visit) calls visit(slot, from) with the place of each item in the input.
  template <class Tile, class ForEachItem>
  DEVICE void write(Tile &tile, int count, u32 to, u32 first_position, ForEachItem for_each_item) const {
    const auto write_as = [&](auto *out, auto read) {
      tile.for_each_in_order(count, read,
                             [out = in_global_memory(out) + to](int place, auto item) { out[place] = item; });
    };
    write_as(keys_out, [&](int slot) { return tile.keys[slot]; });
    if (bytes_in == 8) {
      __syncthreads();
      for_each_item([&](u32 slot, u32 from) {
        copy_item_async(tile.wide_values() + slot, static_cast<const u64 *>(values_in) + from);
      });
    }
    if (bytes_in > 0) {
      wait_for_async_copies();
      __syncthreads();
    }
    const auto write_narrow = [&](auto read) {
      if (bytes_out == 4)
        write_as(static_cast<u32 *>(values_out), [&](int slot) { return start + read(slot) * step; });
      else
        write_as(static_cast<u64 *>(values_out), read);
    };
    if (bytes_in == 8)
      write_as(static_cast<u64 *>(values_out), [&](int slot) { return tile.wide_values()[slot]; });
    else if (bytes_in == 4)
      write_narrow([&](int slot) { return tile.spare[slot]; });
    else if (bytes_out > 0)
      write_narrow([&](int slot) { return first_position + slot; });
  }
};

} // namespace sortlab
