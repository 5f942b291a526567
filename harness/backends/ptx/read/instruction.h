// One decoded PTX instruction.
#ifndef PTX_INSTRUCTION_H
#define PTX_INSTRUCTION_H

#include "backends/ptx/read/tokens.h"

enum { LANES = 32, MAX_OUTPUTS = 8, MAX_INPUTS = 10, MAX_ADDRESSES = 6 };

// clang-format off
typedef enum opcode {
  OP_MISSING, // one that we lack; running it is an error
  // These compute registers from registers.
  OP_MOV, OP_ADD, OP_SUB, OP_ADDC, OP_SUBC, OP_MUL, OP_MAD, OP_MADC, OP_MUL24, OP_MAD24, OP_DIV, OP_REM, OP_ABS,
  OP_NEG, OP_MIN, OP_MAX, OP_SAD, OP_DP4A, OP_AND, OP_OR, OP_XOR, OP_NOT, OP_CNOT, OP_LOP3, OP_SHL, OP_SHR, OP_SHF,
  OP_POPC, OP_CLZ, OP_BFIND, OP_FNS, OP_BREV, OP_BFE, OP_BFI, OP_BMSK, OP_SZEXT, OP_PRMT, OP_SELP, OP_SETP, OP_SET,
  OP_CVT, OP_CVTA, OP_ISSPACEP, OP_FMA, OP_SQRT, OP_RCP, OP_RSQRT, OP_EX2, OP_LG2, OP_SIN, OP_COS, OP_TANH,
  OP_COPYSIGN, OP_TESTP, OP_DP2A, OP_VABSDIFF2, OP_VABSDIFF4, OP_MAPA, OP_GETCTARANK, OP_IS_IN_CLUSTER,
  // Memory.
  OP_LD, OP_ST, OP_ATOM, OP_FENCE, OP_HINT, OP_CP_ASYNC, OP_CP_COMMIT, OP_CP_WAIT_GROUP, OP_CP_WAIT_ALL, OP_CP_BULK,
  OP_MBARRIER_INIT, OP_MBARRIER_ARRIVE, OP_MBARRIER_EXPECT, OP_MBARRIER_TEST, OP_MBARRIER_DROP, OP_MBARRIER_COMPLETE,
  OP_CP_ARRIVE, OP_CP_ARRIVE_NOINC, OP_CP_BULK_SHARED, OP_BULK_STORE, OP_BULK_COMMIT, OP_BULK_WAIT, OP_ST_ASYNC,
  OP_RED_ASYNC, OP_GRID_WAIT, OP_GRID_TRIGGER,
  // Between threads.
  OP_SHFL, OP_VOTE, OP_MATCH, OP_REDUX, OP_ELECT, OP_WARP_SYNC, OP_ACTIVEMASK, OP_BAR_SYNC, OP_BAR_ARRIVE, OP_BAR_RED,
  OP_CLUSTER_ARRIVE, OP_CLUSTER_WAIT,
  // Control.
  OP_BRA, OP_BRX, OP_CALL, OP_RET, OP_EXIT, OP_TRAP, OP_SLEEP, OP_CLOCK,
  OP_COUNT
} opcode;

typedef enum type_kind { TYPE_NONE, TYPE_BITS, TYPE_UNSIGNED, TYPE_SIGNED, TYPE_PRED, TYPE_FLOAT, TYPE_BFLOAT } type_kind;
typedef enum ptx_space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAM, SPACE_CONST } ptx_space;
typedef enum rounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } rounding;

// A comparison is the set of outcomes that make it true.
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4, IF_UNORDERED = 8 };

// Which of several things an opcode does.
typedef enum ptx_mode {
  MODE_PLAIN, MODE_ADD, MODE_MIN, MODE_MAX, MODE_INC, MODE_DEC, MODE_AND, MODE_OR, MODE_XOR, MODE_EXCH, MODE_CAS,
  MODE_POPC, MODE_UP, MODE_DOWN, MODE_BFLY, MODE_IDX, MODE_ALL, MODE_ANY, MODE_BALLOT, MODE_LEFT, MODE_RIGHT,
  MODE_FINITE, MODE_INFINITE, MODE_NUMBER, MODE_NOT_A_NUMBER, MODE_NORMAL, MODE_SUBNORMAL, MODE_RELU
} ptx_mode;
// clang-format on

// Bits of instruction.flags.
enum {
  FLAG_LO = 1 << 0,
  FLAG_HI = 1 << 1,
  FLAG_WIDE = 1 << 2,
  FLAG_CARRY_OUT = 1 << 3,
  FLAG_SAT = 1 << 4,
  FLAG_FTZ = 1 << 5,
  FLAG_NAN = 1 << 6,
  FLAG_TO_INTEGER = 1 << 7, // the rounding is to a whole number
  FLAG_CLAMP = 1 << 8,
  FLAG_SHIFT_AMOUNT = 1 << 9,
  FLAG_TO = 1 << 10,
  FLAG_STRONG = 1 << 11, // volatile, relaxed or stronger
  FLAG_ACQUIRE = 1 << 12,
  FLAG_RELEASE = 1 << 13,
  FLAG_BLOCK_SCOPE = 1 << 14,
  FLAG_BYPASSES_L1 = 1 << 15,
  FLAG_CACHE_POLICY = 1 << 16, // a last operand that is only a hint
  FLAG_ALIGNED = 1 << 17,
  FLAG_UNIFORM = 1 << 18,
  FLAG_PARITY = 1 << 19,
  FLAG_EXPECT = 1 << 20,
  FLAG_READ_ONLY = 1 << 21 // ld.global.nc
};

typedef struct ptx_type {
  uint8_t kind, bits; // a type_kind; of one part
  bool is_pair;       // as in f16x2
} ptx_type;

static inline bool is_float(ptx_type t) { return t.kind >= TYPE_FLOAT; }
static inline int type_bytes(ptx_type t) { return t.bits / 8 * (1 + t.is_pair); }

// The registers that every thread has. The launch sets those up to REGISTER_FRAME.
enum {
  REGISTER_TID, // each of these eight is x, y and z
  REGISTER_NTID = REGISTER_TID + 3,
  REGISTER_CTAID = REGISTER_NTID + 3,
  REGISTER_NCTAID = REGISTER_CTAID + 3,
  REGISTER_CLUSTERID = REGISTER_NCTAID + 3,
  REGISTER_NCLUSTERID = REGISTER_CLUSTERID + 3,
  REGISTER_CLUSTER_CTAID = REGISTER_NCLUSTERID + 3,
  REGISTER_CLUSTER_NCTAID = REGISTER_CLUSTER_CTAID + 3,
  REGISTER_CLUSTER_RANK = REGISTER_CLUSTER_NCTAID + 3,
  REGISTER_CLUSTER_SIZE,
  REGISTER_HAS_CLUSTERS,
  REGISTER_LANE,
  REGISTER_WARP,
  REGISTER_SM,
  REGISTER_SM_COUNT,
  REGISTER_LANES_EQUAL,
  REGISTER_LANES_BELOW,
  REGISTER_LANES_UP_TO,
  REGISTER_LANES_ABOVE,
  REGISTER_LANES_FROM,
  REGISTER_DYNAMIC_SHARED_BYTES,
  REGISTER_WORKSPACE_HIGH, // of a cooperative launch's barrier
  REGISTER_WORKSPACE_LOW,
  REGISTER_FRAME, // the local address of the running function's variables
  REGISTER_CARRY,
  REGISTER_SINK,
  FIXED_REGISTERS
};

// An operand is a register from 0 up, or the complement of a place among the program's constants. Those that
// an instruction does not give are the sink and the constant 0.
enum { CONSTANT_ZERO = ~0, NO_GUARD = -1, NOWHERE = -1 };

typedef struct instruction {
  uint8_t op, mode, space, rounding, comparison;
  uint8_t vector; // the number of elements that a load or store moves
  uint8_t output_count, input_count;
  ptx_type type, source_type; // the second is that of the inputs of cvt and set
  bool guard_is_negated;
  bool is_join; // lanes that have diverged may meet here
  uint32_t flags;
  int guard;
  int outputs[MAX_OUTPUTS], inputs[MAX_INPUTS];
  int64_t offsets[MAX_ADDRESSES]; // of the inputs that are addresses
  int target;                     // of a branch; the place of a brx's list or of a call in the program
  int join;                       // where the two sides of a branch meet again
  uint32_t line;                  // see lines.h
  const char *text;
} instruction;

// The type that a token such as .u32 names; of TYPE_NONE if it names none.
ptx_type type_named(token name);

// Reads an opcode and its modifiers. One that we lack, in any part, becomes OP_MISSING. Returns whether the
// first operand is a result.
bool read_mnemonic(cursor *c, instruction *i);

#endif
