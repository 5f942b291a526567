// Runs each form of forms.cuh on edge and seeded operands, and prints a digest of its answers. It is linked
// once to CUDA's runtime and once to ours. With an argument, it prints every answer, to find where the two
// differ.
#include "base/random.h"
#include "forms.cuh"

#include <cinttypes>
#include <cstdio>
#include <vector>

namespace {

enum Kind { INTEGERS, HALVES, BRAINS, SINGLES, DOUBLES };
constexpr int CASES = 2048, EDGES = 32, THREADS = 256;

struct Operands {
  uint64_t a, b, c, d;
};

struct Answer {
  uint64_t r64;
  uint32_t r32;
  uint16_t r16, flags;
};

#define NARROWED(x, number)                                                                                  \
  "mov.b64 " x "64, %" #number "; cvt.u32.u64 " x "32, " x "64; cvt.u16.u64 " x "16, " x "64;"

// clang-format off
#define FORM(from, to, text) \
  if (form == number++) \
    asm volatile("{ .reg .b64 a64, b64, c64, d64, r64, m; .reg .b32 a32, b32, c32, d32, r32, w;" \
                 ".reg .b16 a16, b16, c16, d16, r16; .reg .pred p, q, s;" \
                 NARROWED("a", 4) NARROWED("b", 5) NARROWED("c", 6) NARROWED("d", 7) \
                 "mov.b64 m, %8; mov.b32 w, %9; setp.lt.s16 s, c16, 0; mov.pred p, 0; mov.pred q, 0;" \
                 "mov.b64 r64, 0; mov.b32 r32, 0; mov.b16 r16, 0;" text \
                 "mov.b64 %0, r64; mov.b32 %1, r32; mov.b16 %2, r16;" \
                 "selp.b16 a16, 1, 0, p; selp.b16 b16, 2, 0, q; or.b16 %3, a16, b16; }" \
                 : "=l"(own.r64), "=r"(own.r32), "=h"(own.r16), "=h"(own.flags) \
                 : "l"(in.a), "l"(in.b), "l"(in.c), "l"(in.d), "l"(global_word), "r"(shared_word) : "memory");
// clang-format on

__global__ void run_form(int form, const Operands *operands, Answer *answers) {
  __shared__ uint64_t words[THREADS];
  const int i = blockIdx.x * THREADS + threadIdx.x;
  const Operands in = operands[i];
  answers[i].r64 = words[threadIdx.x] = in.a;
  const auto global_word = __cvta_generic_to_global(&answers[i].r64);
  const auto shared_word = uint32_t(__cvta_generic_to_shared(&words[threadIdx.x]));
  Answer own = {};
  int number = 0;
  ALL_FORMS
  answers[i] = own;
}

#undef FORM
#define FORM(from, to, text) {from, to, text},
const struct Form {
  Kind operands, result;
  const char *text;
} FORMS[] = {ALL_FORMS};

struct Format {
  int bits, fraction_bits;

  uint64_t sign() const { return uint64_t(1) << (bits - 1); }
  uint64_t infinity() const { return sign() - (uint64_t(1) << fraction_bits); }
  uint64_t power_of_two(int exponent) const {
    return uint64_t(int64_t(infinity() >> fraction_bits) / 2 + exponent) << fraction_bits & (sign() - 1);
  }
};
const Format FORMATS[] = {{}, {16, 10}, {16, 7}, {32, 23}, {64, 52}};

uint64_t integer_edge(int i) {
  static const int powers[EDGES / 3] = {1, 3, 5, 6, 7, 15, 16, 31, 32, 63};
  return i < 30 ? (uint64_t(1) << powers[i / 3]) + i % 3 - 1 : -uint64_t(i - 30);
}

uint64_t float_edge(Format f, int i) {
  const uint64_t one = f.power_of_two(0), half = uint64_t(1) << (f.fraction_bits - 1);
  const uint64_t sizes[EDGES / 2] = {0,
                                     1,
                                     2 * half - 1,
                                     2 * half,
                                     one,
                                     one + 1,
                                     one + half,
                                     f.power_of_two(-1),
                                     f.power_of_two(1) + half / 2,
                                     f.power_of_two(-f.fraction_bits - 1),
                                     f.power_of_two(31),
                                     f.power_of_two(32),
                                     f.power_of_two(63),
                                     f.infinity() - 1,
                                     f.infinity(),
                                     f.infinity() + half};
  return sizes[i / 2] | (i % 2 ? f.sign() : 0);
}

// Half of the random operands are small, so that shifts stay in range and sums of floats need rounding.
uint64_t operand(Kind kind, int edge, uint64_t random) {
  const Format f = FORMATS[kind];
  const uint64_t other = random_at(random, 0);
  if (kind == INTEGERS)
    return edge >= 0 ? integer_edge(edge) : other % 2 ? random : random % 70;
  const uint64_t near_one = f.power_of_two(int(other / 2 % 24) - 10) | (random & ~f.infinity());
  const uint64_t bits = edge >= 0 ? float_edge(f, edge) : other % 2 ? random : near_one;
  return f.bits == 16 ? uint16_t(bits) | other << 16 : bits;
}

std::vector<Operands> operands_of(Kind kind) {
  std::vector<Operands> all;
  random_stream random = {uint64_t(kind)};
  for (int i = 0; i < CASES; ++i) {
    const auto next = [&](int edge) {
      return operand(kind, i < EDGES * EDGES ? edge % EDGES : -1, random_word(&random));
    };
    all.push_back({next(i), next(i / EDGES), next(i / EDGES + 7 * i), next(3 * (i / EDGES) + 5 * i)});
  }
  return all;
}

// PTX does not say which NaN an operation gives.
uint64_t with_one_nan(uint64_t bits, Kind kind) {
  const Format f = FORMATS[kind];
  for (int shift = 0; kind != INTEGERS && shift < 64; shift += f.bits)
    if ((bits >> shift & (f.sign() - 1)) > f.infinity())
      bits |= (2 * f.sign() - 1) << shift;
  return bits;
}

} // namespace

int main(int count, char **) {
  Operands *operands;
  Answer *results;
  std::vector<Answer> answers(CASES);
  cudaMalloc(&operands, CASES * sizeof(Operands));
  cudaMalloc(&results, CASES * sizeof(Answer));
  for (const Form &form : FORMS) {
    const std::vector<Operands> in = operands_of(form.operands);
    cudaMemcpy(operands, in.data(), CASES * sizeof(Operands), cudaMemcpyHostToDevice);
    run_form<<<CASES / THREADS, THREADS>>>(int(&form - FORMS), operands, results);
    cudaMemcpy(answers.data(), results, CASES * sizeof(Answer), cudaMemcpyDeviceToHost);
    uint64_t digest = 0;
    for (int i = 0; i < CASES; ++i) {
      const Answer &own = answers[i];
      const uint64_t wide = with_one_nan(own.r64, form.result);
      const uint64_t rest = with_one_nan(own.r32 | own.r16, form.result) | uint64_t(own.flags) << 32;
      digest = random_at(random_at(digest, wide), rest);
      if (count > 1)
        printf("%s %" PRIx64 " %" PRIx64 " %" PRIx64 ": %" PRIx64 " %" PRIx64 "\n", form.text, in[i].a,
               in[i].b, in[i].c, wide, rest);
    }
    printf("%016" PRIx64 " %s\n", digest, form.text);
  }
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess)
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
