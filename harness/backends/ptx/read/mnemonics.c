// The opcodes and modifiers that we know, and which go together.
#include "backends/ptx/read/instruction.h"

#include "base/memory.h"

// Kinds of modifier. They go on from the flags, so that one set holds both.
enum {
  A_ROUNDING = 1 << 22,
  A_COMPARISON = 1 << 23,
  A_MODE = 1 << 24,
  A_SPACE = 1 << 25,
  A_VECTOR = 1 << 26,
  A_HINT = 1 << 27, // it changes nothing that we model
  A_FLOAT = 1 << 28,
  AN_INTEGER = 1 << 29,
  ALL_FLAGS = A_ROUNDING - 1,

  HALVES = FLAG_LO | FLAG_HI | FLAG_WIDE,
  FLOATING = A_FLOAT | A_ROUNDING | FLAG_FTZ | FLAG_SAT | A_HINT,
  NUMERIC = AN_INTEGER | FLOATING,
  ANY_TYPE = AN_INTEGER | A_FLOAT,
  COMPARING = ANY_TYPE | A_COMPARISON | A_MODE | FLAG_LO | FLAG_HI | FLAG_FTZ,
  ORDERING = FLAG_STRONG | FLAG_ACQUIRE | FLAG_RELEASE | FLAG_BLOCK_SCOPE | A_HINT,
  ACCESSING = ANY_TYPE | A_SPACE | ORDERING | FLAG_BYPASSES_L1 | FLAG_CACHE_POLICY,
  SYNCING = AN_INTEGER | A_MODE | A_HINT | FLAG_ALIGNED | FLAG_BLOCK_SCOPE,
  ANYTHING = INT32_MAX
};

// A longer name comes before any that it starts with.
static const struct mnemonic {
  const char *name;
  opcode op;
  bool has_result;
  uint32_t takes, implies;
} MNEMONICS[] = {
    {"mov", OP_MOV, true, ANY_TYPE},
    {"add", OP_ADD, true, NUMERIC | FLAG_CARRY_OUT},
    {"sub", OP_SUB, true, NUMERIC | FLAG_CARRY_OUT},
    {"addc", OP_ADDC, true, AN_INTEGER | FLAG_CARRY_OUT},
    {"subc", OP_SUBC, true, AN_INTEGER | FLAG_CARRY_OUT},
    {"mul", OP_MUL, true, NUMERIC | HALVES},
    {"mad", OP_MAD, true, NUMERIC | HALVES | FLAG_CARRY_OUT},
    {"madc", OP_MADC, true, AN_INTEGER | FLAG_LO | FLAG_HI | FLAG_CARRY_OUT},
    {"mul24", OP_MUL24, true, AN_INTEGER | FLAG_LO | FLAG_HI},
    {"mad24", OP_MAD24, true, AN_INTEGER | FLAG_LO | FLAG_HI},
    {"div", OP_DIV, true, NUMERIC},
    {"rem", OP_REM, true, AN_INTEGER},
    {"abs", OP_ABS, true, ANY_TYPE | FLAG_FTZ},
    {"neg", OP_NEG, true, ANY_TYPE | FLAG_FTZ},
    {"min", OP_MIN, true, ANY_TYPE | A_MODE | FLAG_FTZ | FLAG_NAN},
    {"max", OP_MAX, true, ANY_TYPE | A_MODE | FLAG_FTZ | FLAG_NAN},
    {"sad", OP_SAD, true, AN_INTEGER},
    {"dp4a", OP_DP4A, true, AN_INTEGER},
    {"dp2a", OP_DP2A, true, AN_INTEGER | FLAG_LO | FLAG_HI},
    {"vabsdiff2.u32.u32", OP_VABSDIFF2, true, AN_INTEGER | A_MODE},
    {"vabsdiff4.u32.u32", OP_VABSDIFF4, true, AN_INTEGER | A_MODE},
    {"and", OP_AND, true, AN_INTEGER},
    {"or", OP_OR, true, AN_INTEGER},
    {"xor", OP_XOR, true, AN_INTEGER},
    {"not", OP_NOT, true, AN_INTEGER},
    {"cnot", OP_CNOT, true, AN_INTEGER},
    {"lop3", OP_LOP3, true, AN_INTEGER},
    {"shl", OP_SHL, true, AN_INTEGER},
    {"shr", OP_SHR, true, AN_INTEGER},
    {"shf", OP_SHF, true, AN_INTEGER | A_MODE | FLAG_CLAMP | A_HINT},
    {"popc", OP_POPC, true, AN_INTEGER},
    {"clz", OP_CLZ, true, AN_INTEGER},
    {"bfind", OP_BFIND, true, AN_INTEGER | FLAG_SHIFT_AMOUNT},
    {"fns", OP_FNS, true, AN_INTEGER},
    {"brev", OP_BREV, true, AN_INTEGER},
    {"bfe", OP_BFE, true, AN_INTEGER},
    {"bfi", OP_BFI, true, AN_INTEGER},
    {"bmsk", OP_BMSK, true, AN_INTEGER | FLAG_CLAMP | A_HINT},
    {"szext", OP_SZEXT, true, AN_INTEGER | FLAG_CLAMP | A_HINT},
    {"prmt", OP_PRMT, true, AN_INTEGER},
    {"selp", OP_SELP, true, ANY_TYPE},
    {"setp", OP_SETP, true, COMPARING},
    {"set", OP_SET, true, COMPARING},
    {"cvt", OP_CVT, true, NUMERIC | FLAG_TO_INTEGER},
    {"cvta", OP_CVTA, true, AN_INTEGER | A_SPACE | FLAG_TO},
    {"mapa", OP_MAPA, true, AN_INTEGER | A_SPACE},
    {"getctarank", OP_GETCTARANK, true, AN_INTEGER | A_SPACE},
    {"isspacep.shared::cluster", OP_IS_IN_CLUSTER, true},
    {"isspacep", OP_ISSPACEP, true, A_SPACE},
    {"fma", OP_FMA, true, FLOATING},
    {"sqrt", OP_SQRT, true, FLOATING},
    {"rcp", OP_RCP, true, FLOATING},
    {"rsqrt", OP_RSQRT, true, FLOATING},
    {"ex2", OP_EX2, true, FLOATING},
    {"lg2", OP_LG2, true, FLOATING},
    {"sin", OP_SIN, true, FLOATING},
    {"cos", OP_COS, true, FLOATING},
    {"tanh", OP_TANH, true, FLOATING},
    {"copysign", OP_COPYSIGN, true, A_FLOAT},
    {"testp", OP_TESTP, true, A_FLOAT | A_MODE},
    {"ld", OP_LD, true, ACCESSING | A_VECTOR | FLAG_READ_ONLY},
    {"ldu", OP_LD, true, ACCESSING | A_VECTOR, FLAG_READ_ONLY},
    {"st.async", OP_ST_ASYNC, false, ACCESSING | A_VECTOR},
    {"st", OP_ST, false, ACCESSING | A_VECTOR},
    {"atom", OP_ATOM, true, ACCESSING | A_MODE, FLAG_STRONG},
    {"red.async", OP_RED_ASYNC, false, ACCESSING | A_MODE, FLAG_STRONG},
    {"red", OP_ATOM, false, ACCESSING | A_MODE, FLAG_STRONG},
    {"fence.proxy", OP_HINT, false, ANYTHING},
    {"fence.mbarrier_init", OP_HINT, false, ANYTHING},
    {"fence", OP_FENCE, false, ORDERING},
    {"membar", OP_FENCE, false, ORDERING},
    {"prefetch", OP_HINT, false, ANYTHING},
    {"createpolicy", OP_HINT, true, ANYTHING},
    {"cp.async.bulk.prefetch", OP_HINT, false, ANYTHING},
    {"cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes", OP_CP_BULK, false, FLAG_CACHE_POLICY},
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes", OP_CP_BULK, false,
     FLAG_CACHE_POLICY},
    {"cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes", OP_CP_BULK_SHARED},
    {"cp.async.bulk.global.shared::cta.bulk_group", OP_BULK_STORE, false, FLAG_CACHE_POLICY},
    {"cp.async.bulk.commit_group", OP_BULK_COMMIT},
    {"cp.async.bulk.wait_group", OP_BULK_WAIT, false, A_HINT},
    {"cp.async.mbarrier.arrive.noinc", OP_CP_ARRIVE_NOINC, false, AN_INTEGER | A_SPACE},
    {"cp.async.mbarrier.arrive", OP_CP_ARRIVE, false, AN_INTEGER | A_SPACE},
    {"cp.async.commit_group", OP_CP_COMMIT},
    {"cp.async.wait_group", OP_CP_WAIT_GROUP},
    {"cp.async.wait_all", OP_CP_WAIT_ALL},
    {"cp.async", OP_CP_ASYNC, false, A_SPACE | A_HINT | FLAG_BYPASSES_L1 | FLAG_CACHE_POLICY},
    {"mbarrier.init", OP_MBARRIER_INIT, false, AN_INTEGER | A_SPACE},
    {"mbarrier.inval", OP_HINT, false, AN_INTEGER | A_SPACE},
    {"mbarrier.arrive", OP_MBARRIER_ARRIVE, true, AN_INTEGER | A_SPACE | ORDERING | FLAG_EXPECT},
    {"mbarrier.arrive_drop", OP_MBARRIER_DROP, true, AN_INTEGER | A_SPACE | ORDERING | FLAG_EXPECT},
    {"mbarrier.complete_tx", OP_MBARRIER_COMPLETE, false, AN_INTEGER | A_SPACE | ORDERING},
    {"mbarrier.expect_tx", OP_MBARRIER_EXPECT, false, AN_INTEGER | A_SPACE | ORDERING},
    {"mbarrier.try_wait", OP_MBARRIER_TEST, true, AN_INTEGER | A_SPACE | ORDERING | FLAG_PARITY},
    {"mbarrier.test_wait", OP_MBARRIER_TEST, true, AN_INTEGER | A_SPACE | ORDERING | FLAG_PARITY},
    {"griddepcontrol.wait", OP_GRID_WAIT},
    {"griddepcontrol.launch_dependents", OP_GRID_TRIGGER},
    {"shfl", OP_SHFL, true, AN_INTEGER | A_MODE | A_HINT},
    {"vote", OP_VOTE, true, AN_INTEGER | A_MODE | A_HINT | FLAG_UNIFORM},
    {"match", OP_MATCH, true, AN_INTEGER | A_MODE | A_HINT},
    {"redux", OP_REDUX, true, AN_INTEGER | A_MODE | A_HINT},
    {"elect.sync", OP_ELECT, true},
    {"activemask", OP_ACTIVEMASK, true, AN_INTEGER},
    {"bar.warp.sync", OP_WARP_SYNC},
    {"bar.arrive", OP_BAR_ARRIVE, false, SYNCING},
    {"bar.red", OP_BAR_RED, true, SYNCING, FLAG_ALIGNED},
    {"bar", OP_BAR_SYNC, false, SYNCING, FLAG_ALIGNED},
    {"barrier.cluster.arrive", OP_CLUSTER_ARRIVE, false, ORDERING | FLAG_ALIGNED},
    {"barrier.cluster.wait", OP_CLUSTER_WAIT, false, ORDERING | FLAG_ALIGNED},
    {"barrier.arrive", OP_BAR_ARRIVE, false, SYNCING},
    {"barrier.red", OP_BAR_RED, true, SYNCING},
    {"barrier", OP_BAR_SYNC, false, SYNCING},
    {"bra", OP_BRA, false, FLAG_UNIFORM},
    {"brx", OP_BRX, false, FLAG_UNIFORM | A_MODE},
    {"call", OP_CALL, false, FLAG_UNIFORM},
    {"ret", OP_RET, false, FLAG_UNIFORM},
    {"exit", OP_EXIT},
    {"trap", OP_TRAP},
    {"nanosleep", OP_SLEEP, false, AN_INTEGER},
};

#define ROUNDING(name, value)                                                                                \
  {name, A_ROUNDING, value}, { name "i", A_ROUNDING | FLAG_TO_INTEGER, value }
#define COMPARISON(name, value)                                                                              \
  {name, A_COMPARISON, value}, { name "u", A_COMPARISON, (value) | IF_UNORDERED }

// clang-format off
static const struct modifier {
  const char *name;
  uint32_t kinds; // with the flags that it sets
  uint8_t value;
} MODIFIERS[] = {
    {".lo", FLAG_LO}, {".hi", FLAG_HI}, {".wide", FLAG_WIDE}, {".cc", FLAG_CARRY_OUT}, {".sat", FLAG_SAT},
    {".ftz", FLAG_FTZ}, {".NaN", FLAG_NAN}, {".clamp", FLAG_CLAMP}, {".shiftamt", FLAG_SHIFT_AMOUNT}, {".to", FLAG_TO},
    {".aligned", FLAG_ALIGNED}, {".uni", FLAG_UNIFORM}, {".parity", FLAG_PARITY}, {".expect_tx", FLAG_EXPECT},

    {".volatile", FLAG_STRONG}, {".relaxed", FLAG_STRONG}, {".acquire", FLAG_STRONG | FLAG_ACQUIRE},
    {".release", FLAG_STRONG | FLAG_RELEASE}, {".acq_rel", FLAG_STRONG | FLAG_ACQUIRE | FLAG_RELEASE},
    {".cta", FLAG_BLOCK_SCOPE}, {".nc", FLAG_READ_ONLY}, {".cg", FLAG_BYPASSES_L1}, {".cv", FLAG_BYPASSES_L1},
    {".L2::cache_hint", FLAG_CACHE_POLICY},

    ROUNDING(".rn", ROUND_NEAREST), ROUNDING(".rz", ROUND_ZERO), ROUNDING(".rm", ROUND_DOWN), ROUNDING(".rp", ROUND_UP),

    COMPARISON(".eq", IF_EQUAL), COMPARISON(".ne", IF_LESS | IF_GREATER), COMPARISON(".lt", IF_LESS),
    COMPARISON(".le", IF_LESS | IF_EQUAL), COMPARISON(".gt", IF_GREATER), COMPARISON(".ge", IF_GREATER | IF_EQUAL),
    {".ls", A_COMPARISON, IF_LESS | IF_EQUAL}, {".hs", A_COMPARISON, IF_GREATER | IF_EQUAL},
    {".num", A_COMPARISON, IF_LESS | IF_EQUAL | IF_GREATER}, {".nan", A_COMPARISON, IF_UNORDERED},

    {".add", A_MODE, MODE_ADD}, {".min", A_MODE, MODE_MIN}, {".max", A_MODE, MODE_MAX}, {".inc", A_MODE, MODE_INC},
    {".dec", A_MODE, MODE_DEC}, {".and", A_MODE, MODE_AND}, {".or", A_MODE, MODE_OR}, {".xor", A_MODE, MODE_XOR},
    {".exch", A_MODE, MODE_EXCH}, {".cas", A_MODE, MODE_CAS}, {".popc", A_MODE, MODE_POPC}, {".up", A_MODE, MODE_UP},
    {".down", A_MODE, MODE_DOWN}, {".bfly", A_MODE, MODE_BFLY}, {".idx", A_MODE, MODE_IDX}, {".all", A_MODE, MODE_ALL},
    {".any", A_MODE, MODE_ANY}, {".ballot", A_MODE, MODE_BALLOT}, {".l", A_MODE, MODE_LEFT}, {".r", A_MODE, MODE_RIGHT},
    {".finite", A_MODE, MODE_FINITE}, {".infinite", A_MODE, MODE_INFINITE}, {".number", A_MODE, MODE_NUMBER},
    {".notanumber", A_MODE, MODE_NOT_A_NUMBER}, {".normal", A_MODE, MODE_NORMAL}, {".subnormal", A_MODE, MODE_SUBNORMAL},
    {".relu", A_MODE, MODE_RELU},

    {".global", A_SPACE, SPACE_GLOBAL}, {".shared", A_SPACE, SPACE_SHARED}, {".shared::cta", A_SPACE, SPACE_SHARED},
    {".shared::cluster", A_SPACE, SPACE_SHARED}, {".local", A_SPACE, SPACE_LOCAL}, {".const", A_SPACE, SPACE_CONST},
    {".param", A_SPACE, SPACE_PARAM}, {".param::entry", A_SPACE, SPACE_PARAM}, {".param::func", A_SPACE, SPACE_PARAM},

    {".v2", A_VECTOR, 2}, {".v4", A_VECTOR, 4}, {".v8", A_VECTOR, 8},

    {".sync", A_HINT}, {".approx", A_HINT}, {".full", A_HINT}, {".wrap", A_HINT}, {".noftz", A_HINT}, {".weak", A_HINT},
    {".gpu", A_HINT}, {".sys", A_HINT}, {".gl", A_HINT}, {".sc", A_HINT}, {".cluster", A_HINT}, {".ca", A_HINT},
    {".cs", A_HINT}, {".lu", A_HINT}, {".wb", A_HINT}, {".wt", A_HINT}, {".read", A_HINT}, {".noComplete", A_HINT},
    {".mbarrier::complete_tx::bytes", A_HINT}, {".sync_restrict::shared::cta", A_HINT},
    {".sync_restrict::shared::cluster", A_HINT}};

static const struct {
  const char *name;
  ptx_type type;
} TYPES[] = {
    {".b32", {TYPE_BITS, 32}}, {".b64", {TYPE_BITS, 64}}, {".b16", {TYPE_BITS, 16}}, {".b8", {TYPE_BITS, 8}},
    {".u32", {TYPE_UNSIGNED, 32}}, {".u64", {TYPE_UNSIGNED, 64}}, {".u16", {TYPE_UNSIGNED, 16}}, {".u8", {TYPE_UNSIGNED, 8}},
    {".s32", {TYPE_SIGNED, 32}}, {".s64", {TYPE_SIGNED, 64}}, {".s16", {TYPE_SIGNED, 16}}, {".s8", {TYPE_SIGNED, 8}},
    {".pred", {TYPE_PRED, 1}}, {".f32", {TYPE_FLOAT, 32}}, {".f64", {TYPE_FLOAT, 64}}, {".f16", {TYPE_FLOAT, 16}},
    {".bf16", {TYPE_BFLOAT, 16}}, {".f16x2", {TYPE_FLOAT, 16, true}}, {".bf16x2", {TYPE_BFLOAT, 16, true}},
    {".f32x2", {TYPE_FLOAT, 32, true}}, {".s16x2", {TYPE_SIGNED, 16, true}}, {".u16x2", {TYPE_UNSIGNED, 16, true}}};
// clang-format on

ptx_type type_named(token name) {
  for (int i = 0; i < COUNT_OF(TYPES); ++i)
    if (name.length > 1 && name.at[1] == TYPES[i].name[1] && token_is(name, TYPES[i].name))
      return TYPES[i].type;
  return (ptx_type){0};
}

// Takes the opcode, which may be several tokens.
static const struct mnemonic *take_opcode(cursor *c) {
  for (const struct mnemonic *m = MNEMONICS; m < MNEMONICS + COUNT_OF(MNEMONICS); ++m) {
    if (*m->name != *c->next.at || strncmp(c->next.at, m->name, strlen(m->name)) != 0)
      continue;
    const char *end = c->next.at + strlen(m->name);
    cursor after = *c;
    while (after.rest < end)
      take(&after);
    if (after.rest == end) {
      *c = cursor_at(end);
      return m;
    }
  }
  return NULL;
}

// Returns the kinds of the modifier, or all kinds if it is unknown.
static uint32_t apply_modifier(token name, instruction *i) {
  const ptx_type type = type_named(name);
  if (type.kind != TYPE_NONE) {
    i->type = i->type.kind == TYPE_NONE ? type : i->type;
    i->source_type = type;
    return is_float(type) ? A_FLOAT : AN_INTEGER;
  }
  for (const struct modifier *m = MODIFIERS; m < MODIFIERS + COUNT_OF(MODIFIERS); ++m)
    if (token_is(name, m->name)) {
      i->flags |= m->kinds & ALL_FLAGS;
      i->rounding = m->kinds & A_ROUNDING ? m->value : i->rounding;
      i->comparison = m->kinds & A_COMPARISON ? m->value : i->comparison;
      i->mode = m->kinds & A_MODE ? m->value : i->mode;
      i->space = m->kinds & A_SPACE ? m->value : i->space;
      i->vector = m->kinds & A_VECTOR ? m->value : i->vector;
      return m->kinds;
    }
  const bool is_cache_hint = strncmp(name.at, ".L1::", 5) == 0 || strncmp(name.at, ".L2::", 5) == 0;
  return is_cache_hint ? A_HINT : ANYTHING;
}

// What the table cannot say: a type that is needed, and modifiers that only some types take.
static bool is_complete(const instruction *i) {
  const bool needs_type = (i->op <= OP_ATOM && i->op != OP_ISSPACEP && i->op != OP_IS_IN_CLUSTER) ||
                          i->op == OP_MATCH || i->op == OP_REDUX;
  const bool saturates_integer = i->flags & FLAG_SAT && !is_float(i->type);
  return (!needs_type || i->type.kind != TYPE_NONE) && (i->op != OP_ATOM || i->mode != MODE_PLAIN) &&
         (i->mode != MODE_RELU || i->op == OP_MIN || i->op == OP_MAX) &&
         (!saturates_integer || i->op == OP_CVT || i->op == OP_ADD || i->op == OP_SUB);
}

bool read_mnemonic(cursor *c, instruction *i) {
  const struct mnemonic *m = take_opcode(c);
  i->op = OP_MISSING;
  i->vector = 1;
  if (!m)
    return false;
  uint32_t kinds = 0;
  while (at_directive(c))
    kinds |= apply_modifier(take(c), i);
  i->op = m->op;
  i->flags |= m->implies;
  if ((i->op == OP_SETP || i->op == OP_SET) && i->flags & (FLAG_LO | FLAG_HI))
    i->comparison = i->flags & FLAG_LO ? IF_LESS : IF_GREATER;
  if (kinds & ~m->takes || !is_complete(i))
    i->op = OP_MISSING;
  return m->has_result;
}
