// Integer arithmetic, logic and bit fields, as the PTX ISA defines them.
#include "backends/ptx/run/compute.h"
#include "backends/ptx/run/memory.h"

typedef __int128 wide;

static const ptx_type S32 = {TYPE_SIGNED, 32};

static inline wide number(uint64_t x, ptx_type type) {
  return type.kind == TYPE_SIGNED ? (wide)(int64_t)extended(x, type) : (wide)extended(x, type);
}

static uint64_t saturated(wide x, ptx_type type) {
  const wide most = ((wide)1 << (type.bits - (type.kind == TYPE_SIGNED))) - 1;
  const wide least = type.kind == TYPE_SIGNED ? -most - 1 : 0;
  return (uint64_t)(x > most ? most : x < least ? least : x);
}

static inline uint64_t product(const instruction *i, uint64_t a, uint64_t b) {
  if (i->flags & FLAG_HI)
    return (uint64_t)((unsigned __int128)number(a, i->type) * (unsigned __int128)number(b, i->type) >>
                      i->type.bits);
  return extended(a, i->type) * extended(b, i->type);
}

static uint64_t product24(const instruction *i, uint64_t a, uint64_t b) {
  const ptx_type narrow = {i->type.kind, 24};
  return extended(a, narrow) * extended(b, narrow) >> (i->flags & FLAG_HI ? 16 : 0);
}

// PTX leaves a division by zero open. The GPUs give all ones.
static uint64_t quotient(const instruction *i, uint64_t a, uint64_t b) {
  const wide x = number(a, i->type), y = number(b, i->type);
  return y == 0 ? ~(uint64_t)0 : (uint64_t)(i->op == OP_DIV ? x / y : x % y);
}

static inline uint64_t shifted_right(const instruction *i, uint64_t a, uint32_t by) {
  const uint64_t x = extended(a, i->type);
  return i->type.kind == TYPE_SIGNED ? (uint64_t)((int64_t)x >> (by < 63 ? by : 63)) : by < 64 ? x >> by : 0;
}

static inline uint32_t amount(const instruction *i, uint64_t x) {
  return !(i->flags & FLAG_CLAMP) ? x & 31 : (uint32_t)x < 32 ? (uint32_t)x : 32;
}

static inline uint64_t funnel(const instruction *i, uint64_t a, uint64_t b, uint64_t c) {
  const uint64_t both = b << 32 | (uint32_t)a;
  return i->mode == MODE_LEFT ? both << amount(i, c) >> 32 : both >> amount(i, c);
}

static inline uint64_t ones(uint64_t count) { return count < 64 ? ((uint64_t)1 << count) - 1 : ~(uint64_t)0; }

static inline int bit_length(uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }

static uint64_t highest_bit(const instruction *i, uint64_t a) {
  const uint64_t x = extended(a, i->type);
  const int place = bit_length(i->type.kind == TYPE_SIGNED && (int64_t)x < 0 ? ~x : x) - 1;
  return (uint32_t)(place >= 0 && i->flags & FLAG_SHIFT_AMOUNT ? i->type.bits - 1 - place : place);
}

static uint64_t nth_set_bit(uint32_t bits, uint32_t base, int32_t offset) {
  int64_t left = offset < 0 ? -(int64_t)offset : offset;
  if (offset == 0)
    return base < 32 && bits >> base & 1 ? base : UINT32_MAX;
  for (uint32_t place = base; place<32; place += offset> 0 ? 1 : -1)
    if (bits >> place & 1 && --left == 0)
      return place;
  return UINT32_MAX;
}

static uint64_t reversed(uint64_t x, int bits) {
  x = (x & 0x5555555555555555U) << 1 | (x >> 1 & 0x5555555555555555U);
  x = (x & 0x3333333333333333U) << 2 | (x >> 2 & 0x3333333333333333U);
  x = (x & 0x0F0F0F0F0F0F0F0FU) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0FU);
  return __builtin_bswap64(x) >> (64 - bits);
}

static inline uint64_t field_of(const instruction *i, uint64_t a, uint8_t place, uint8_t length) {
  const uint64_t field = shifted_right(i, a, place) & ones(length);
  const bool is_negative = i->type.kind == TYPE_SIGNED && length > 0 && length < 64 && field >> (length - 1);
  return is_negative ? field | ~ones(length) : field;
}

static inline uint64_t with_field(uint64_t field, uint64_t whole, uint8_t place, uint8_t length) {
  return place < 64 ? (whole & ~(ones(length) << place)) | (field & ones(length)) << place : whole;
}

static inline uint64_t permuted(uint64_t a, uint64_t b, uint64_t selectors) {
  const uint64_t both = b << 32 | (uint32_t)a;
  uint64_t result = 0;
  for (int k = 0; k < 4; ++k, selectors >>= 4) {
    const uint64_t byte = both >> 8 * (selectors & 7) & 0xFF;
    result |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << 8 * k;
  }
  return result;
}

static inline uint64_t by_table(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
  uint64_t result = 0;
  for (int row = 0; row < 8; ++row)
    result |= table >> row & 1 ? (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) : 0;
  return result;
}

static uint64_t dot_of_bytes(const instruction *i, uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  for (int k = 0; k < 32; k += 8)
    sum +=
        extended(a >> k, (ptx_type){i->type.kind, 8}) * extended(b >> k, (ptx_type){i->source_type.kind, 8});
  return sum;
}

static inline bool is_less(const instruction *i, uint64_t a, uint64_t b) {
  return integer_order(a, b, i->type) == IF_LESS;
}

static uint64_t dot_of_halves(const instruction *i, uint64_t a, uint64_t b) {
  const ptx_type half = {i->type.kind, 16}, byte = {i->source_type.kind, 8};
  b >>= i->flags & FLAG_HI ? 16 : 0;
  return extended(a, half) * extended(b, byte) + extended(a >> 16, half) * extended(b >> 8, byte);
}

// Of the bytes or the halves of a and b: side by side, or summed and added to c.
static uint64_t distances(const instruction *i, uint64_t a, uint64_t b, uint64_t c) {
  const uint8_t bits = i->op == OP_VABSDIFF4 ? 8 : 16;
  uint64_t result = i->mode == MODE_ADD ? c : 0;
  for (int k = 0; k < 32; k += bits) {
    const int64_t gap =
        (int64_t)(low_bits(a >> k, bits) - extended(b >> k, (ptx_type){i->source_type.kind, bits}));
    const uint64_t distance = (uint64_t)(gap < 0 ? -gap : gap);
    result += i->mode == MODE_ADD ? distance : low_bits(distance, bits) << k;
  }
  return result;
}

// An addition, minimum or maximum of one part of a pair, or with negative results made zero.
static uint64_t of_part(const instruction *i, uint64_t a, uint64_t b) {
  const uint64_t x = i->op == OP_ADD ? a + b : is_less(i, a, b) == (i->op == OP_MIN) ? a : b;
  return i->mode == MODE_RELU && is_less(i, x, 0) ? 0 : low_bits(x, i->type.bits);
}

static inline uint32_t rank_bits(uint64_t address) { return (uint32_t)address >> RANK_SHIFT; }

// A block's own memory keeps its plain address.
static inline uint64_t in_block(uint64_t address, uint32_t rank, uint64_t own_rank) {
  const uint64_t plain = address - ((uint64_t)rank_bits(address) << RANK_SHIFT);
  return rank == own_rank ? plain : plain + ((rank < 30 ? rank + 1 : 31) << RANK_SHIFT);
}

static inline bool holds(const instruction *i, uint64_t a, uint64_t b) {
  return i->comparison & integer_order(a, b, i->source_type);
}

static inline uint64_t converted_address(const instruction *i, uint64_t a) {
  const uint64_t window = window_of(i->space);
  return !window ? a : i->flags & FLAG_TO ? (uint32_t)a : window + (uint32_t)a;
}

LANEWISE(copy, a)
LANEWISE(plain_sum, a + b)
LANEWISE(plain_difference, a - b)
LANEWISE(saturated_sum, saturated(number(a, S32) + (i->op == OP_SUB ? -number(b, S32) : number(b, S32)), S32))
LANEWISE(multiply, product(i, a, b))
LANEWISE(plain_multiply_add, product(i, a, b) + c)
LANEWISE(multiply24, product24(i, a, b) + c)
LANEWISE(divide, quotient(i, a, b))
LANEWISE(absolute, is_less(i, a, 0) ? -a : a)
LANEWISE(negate, -a)
LANEWISE(least, is_less(i, a, b) ? a : b)
LANEWISE(greatest, is_less(i, a, b) ? b : a)
LANEWISE(by_parts, of_part(i, a, b) | (i->type.is_pair ? of_part(i, a >> 16, b >> 16) << 16 : 0))
LANEWISE(packed_distances, distances(i, a, b, c))
LANEWISE(add_dot_of_halves, c + dot_of_halves(i, a, b))
LANEWISE(add_distance, c + (is_less(i, a, b) ? b - a : a - b))
LANEWISE(add_dot, c + dot_of_bytes(i, a, b))
LANEWISE(bit_and, (a & b))
LANEWISE(bit_or, a | b)
LANEWISE(bit_xor, a ^ b)
LANEWISE(bit_not, ~a)
LANEWISE(is_zero, extended(a, i->type) == 0)
LANEWISE(any_logic, by_table(a, b, c, d))
LANEWISE(shift_left, (uint32_t)b < 64 ? a << (uint32_t)b : 0)
LANEWISE(shift_right, shifted_right(i, a, (uint32_t)b))
LANEWISE(funnel_shift, funnel(i, a, b, c))
LANEWISE(count_ones, (uint64_t)__builtin_popcountll(low_bits(a, i->type.bits)))
LANEWISE(leading_zeros, (uint64_t)(i->type.bits - bit_length(low_bits(a, i->type.bits))))
LANEWISE(find_highest, highest_bit(i, a))
LANEWISE(find_nth, nth_set_bit((uint32_t)a, (uint32_t)b, (int32_t)c))
LANEWISE(reverse, reversed(a, i->type.bits))
LANEWISE(extract, field_of(i, a, (uint8_t)b, (uint8_t)c))
LANEWISE(insert, with_field(a, b, (uint8_t)c, (uint8_t)d))
LANEWISE(make_mask, ones(amount(i, b)) << amount(i, a))
LANEWISE(extend, field_of(i, a, 0, (uint8_t)amount(i, b)))
LANEWISE(permute, permuted(a, b, c))
LANEWISE(choose, c & 1 ? a : b)
LANEWISE(plain_comparison, holds(i, a, b))
LANEWISE(set_all_bits, -combined(i, holds(i, a, b), c))
LANEWISE(plain_conversion, extended(extended(a, i->source_type), i->type))
LANEWISE(saturated_conversion, saturated(number(a, i->source_type), i->type))
LANEWISE(convert_address, converted_address(i, a))
LANEWISE(is_in_space, space_of(a) == i->space && (i->space != SPACE_SHARED || !rank_bits(a)))
LANEWISE(is_in_cluster, space_of(a) == SPACE_SHARED)
LANEWISE(map_to_block, in_block(a, (uint32_t)b, c))
LANEWISE(rank_of_owner, rank_bits(a) ? rank_bits(a) - 1 : c)

// Also packs a vector into one register, or takes one apart.
static void move(const instruction *i, const operands *v, uint32_t lanes) {
  const int parts = i->input_count > i->output_count ? i->input_count : i->output_count;
  const int bits = parts > 1 ? 8 * type_bytes(i->type) / parts : 0;
  if (bits == 0) {
    copy(i, v, lanes);
    return;
  }
  FOR_EACH_LANE (lane, lanes) {
    uint64_t whole = i->input_count > 1 ? low_bits(v->in[0][lane], bits) : v->in[0][lane];
    for (int k = 1; k < i->input_count; ++k)
      whole |= low_bits(v->in[k][lane], bits) << k * bits;
    for (int k = 0; k < i->output_count; ++k)
      v->out[k][lane] = whole >> k * bits;
  }
}

// The carry comes in as the fourth input, and goes out as the second output.
static void with_carry(const instruction *i, const operands *v, uint32_t lanes) {
  const bool multiplies = i->op == OP_MAD || i->op == OP_MADC,
             subtracts = i->op == OP_SUB || i->op == OP_SUBC;
  FOR_EACH_LANE (lane, lanes) {
    const uint64_t a = v->in[0][lane], b = v->in[1][lane];
    const wide first = low_bits(multiplies ? product(i, a, b) : a, i->type.bits);
    const wide second = (wide)low_bits(multiplies ? v->in[2][lane] : b, i->type.bits) + (v->in[3][lane] & 1);
    const wide result = subtracts ? first - second : first + second;
    v->out[0][lane] = (uint64_t)result;
    v->out[1][lane] = (uint64_t)(result >> i->type.bits) & 1;
  }
}

static void add_or_subtract(const instruction *i, const operands *v, uint32_t lanes) {
  computation *plain = i->type.is_pair ? by_parts : i->op == OP_ADD ? plain_sum : plain_difference;
  (i->flags & FLAG_CARRY_OUT ? with_carry : i->flags & FLAG_SAT ? saturated_sum : plain)(i, v, lanes);
}

static void extreme(const instruction *i, const operands *v, uint32_t lanes) {
  (i->type.is_pair || i->mode == MODE_RELU ? by_parts : i->op == OP_MIN ? least : greatest)(i, v, lanes);
}

static void multiply_add(const instruction *i, const operands *v, uint32_t lanes) {
  (i->flags & FLAG_CARRY_OUT ? with_carry : plain_multiply_add)(i, v, lanes);
}

static void convert(const instruction *i, const operands *v, uint32_t lanes) {
  (i->flags & FLAG_SAT ? saturated_conversion : plain_conversion)(i, v, lanes);
}

// The second output is of the opposite comparison.
static void set_predicates(const instruction *i, const operands *v, uint32_t lanes) {
  if (i->mode == MODE_PLAIN && i->output_count == 1) {
    plain_comparison(i, v, lanes);
    return;
  }
  FOR_EACH_LANE (lane, lanes) {
    const bool outcome = holds(i, v->in[0][lane], v->in[1][lane]);
    const uint64_t c = v->in[2][lane];
    v->out[0][lane] = combined(i, outcome, c);
    v->out[1][lane] = combined(i, !outcome, c);
  }
}

// clang-format off
computation *const INTEGER_COMPUTATIONS[OP_COUNT] = {
    [OP_MOV] = move, [OP_ADD] = add_or_subtract, [OP_SUB] = add_or_subtract, [OP_ADDC] = with_carry,
    [OP_SUBC] = with_carry, [OP_MUL] = multiply, [OP_MAD] = multiply_add, [OP_MADC] = with_carry,
    [OP_MUL24] = multiply24, [OP_MAD24] = multiply24, [OP_DIV] = divide, [OP_REM] = divide, [OP_ABS] = absolute,
    [OP_NEG] = negate, [OP_MIN] = extreme, [OP_MAX] = extreme, [OP_SAD] = add_distance, [OP_DP4A] = add_dot,
    [OP_AND] = bit_and, [OP_OR] = bit_or, [OP_XOR] = bit_xor, [OP_NOT] = bit_not, [OP_CNOT] = is_zero,
    [OP_LOP3] = any_logic, [OP_SHL] = shift_left, [OP_SHR] = shift_right, [OP_SHF] = funnel_shift,
    [OP_POPC] = count_ones, [OP_CLZ] = leading_zeros, [OP_BFIND] = find_highest, [OP_FNS] = find_nth,
    [OP_BREV] = reverse, [OP_BFE] = extract, [OP_BFI] = insert, [OP_BMSK] = make_mask, [OP_SZEXT] = extend,
    [OP_PRMT] = permute, [OP_SELP] = choose, [OP_SETP] = set_predicates, [OP_SET] = set_all_bits,
    [OP_CVT] = convert, [OP_CVTA] = convert_address, [OP_ISSPACEP] = is_in_space, [OP_DP2A] = add_dot_of_halves,
    [OP_VABSDIFF2] = packed_distances, [OP_VABSDIFF4] = packed_distances, [OP_MAPA] = map_to_block,
    [OP_GETCTARANK] = rank_of_owner, [OP_IS_IN_CLUSTER] = is_in_cluster};
// clang-format on

uint64_t reduced(const instruction *i, uint64_t old, uint64_t operand) {
  switch (i->mode) {
  case MODE_ADD: return old + operand;
  case MODE_MIN: return is_less(i, old, operand) ? old : operand;
  case MODE_MAX: return is_less(i, old, operand) ? operand : old;
  case MODE_INC: return is_less(i, old, operand) ? old + 1 : 0;
  case MODE_DEC: return extended(old, i->type) == 0 || is_less(i, operand, old) ? operand : old - 1;
  case MODE_AND: return old & operand;
  case MODE_OR: return old | operand;
  case MODE_XOR: return old ^ operand;
  default: return operand;
  }
}
