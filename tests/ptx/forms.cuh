// The instruction forms that are compared with a GPU: FORM(kind of operands, kind of result, PTX). The
// operands are a, b, c and d, followed by their width, and the predicate s. The results are r64, r32, r16, p
// and q. The address m is of 8 bytes that hold a64, and w is one in shared memory.
#pragma once

// clang-format off
#define INTEGER(text) FORM(INTEGERS, INTEGERS, text)
#define BINARY(op, t, w) INTEGER(op "." t #w " r" #w ", a" #w ", b" #w ";")
#define UNARY(op, t, w) INTEGER(op "." t #w " r" #w ", a" #w ";")
#define TERNARY(op, t, w) INTEGER(op "." t #w " r" #w ", a" #w ", b" #w ", c" #w ";")
#define SHIFT(op, t, w) INTEGER(op "." t #w " r" #w ", a" #w ", b32;")
#define COMPARE(op, t, w) INTEGER("setp." op "." t #w " p|q, a" #w ", b" #w ";")
#define WIDTHS(shape, op, t) shape(op, t, 16) shape(op, t, 32) shape(op, t, 64)
#define SIGNS(shape, op) WIDTHS(shape, op, "u") WIDTHS(shape, op, "s")

#define INTEGER_FORMS \
  SIGNS(BINARY, "add") SIGNS(BINARY, "sub") SIGNS(BINARY, "mul.lo") SIGNS(BINARY, "mul.hi") SIGNS(BINARY, "min") \
  SIGNS(BINARY, "max") SIGNS(TERNARY, "mad.lo") SIGNS(TERNARY, "mad.hi") SIGNS(TERNARY, "sad") SIGNS(SHIFT, "shr") \
  SIGNS(COMPARE, "lt") SIGNS(COMPARE, "le") SIGNS(COMPARE, "gt") SIGNS(COMPARE, "ge") SIGNS(COMPARE, "eq") \
  WIDTHS(COMPARE, "ne", "b") WIDTHS(COMPARE, "lo", "u") WIDTHS(COMPARE, "ls", "u") WIDTHS(COMPARE, "hi", "u") \
  WIDTHS(COMPARE, "hs", "u") WIDTHS(UNARY, "abs", "s") WIDTHS(UNARY, "neg", "s") WIDTHS(UNARY, "not", "b") \
  WIDTHS(UNARY, "cnot", "b") WIDTHS(BINARY, "and", "b") WIDTHS(BINARY, "or", "b") WIDTHS(BINARY, "xor", "b") \
  WIDTHS(SHIFT, "shl", "b") WIDTHS(SHIFT, "shr", "b") SIGNS(DIVIDE, "div") SIGNS(DIVIDE, "rem") \
  BINARY("add.sat", "s", 32) BINARY("sub.sat", "s", 32) BINARY("mul24.lo", "s", 32) BINARY("mul24.hi", "u", 32) \
  TERNARY("mad24.lo", "u", 32) TERNARY("mad24.hi", "s", 32) UNARY("brev", "b", 32) UNARY("brev", "b", 64) \
  TERNARY("shf.l.wrap", "b", 32) TERNARY("shf.r.wrap", "b", 32) TERNARY("shf.l.clamp", "b", 32) \
  TERNARY("shf.r.clamp", "b", 32) TERNARY("prmt", "b", 32) TERNARY("dp4a.u32", "s", 32) TERNARY("dp4a.s32", "u", 32) \
  BINARY("bmsk.clamp", "b", 32) BINARY("bmsk.wrap", "b", 32) BINARY("szext.clamp", "s", 32) \
  BINARY("szext.wrap", "u", 32) \
  INTEGER("mul.wide.s16 r32, a16, b16;") INTEGER("mul.wide.u16 r32, a16, b16;") \
  INTEGER("mul.wide.s32 r64, a32, b32;") INTEGER("mul.wide.u32 r64, a32, b32;") \
  INTEGER("mad.wide.s32 r64, a32, b32, c64;") INTEGER("mad.wide.u16 r32, a16, b16, c32;") \
  INTEGER("popc.b32 r32, a32;") INTEGER("popc.b64 r32, a64;") INTEGER("clz.b32 r32, a32;") INTEGER("clz.b64 r32, a64;") \
  INTEGER("bfind.u32 r32, a32;") INTEGER("bfind.s32 r32, a32;") INTEGER("bfind.s64 r32, a64;") \
  INTEGER("bfind.shiftamt.u32 r32, a32;") INTEGER("bfind.shiftamt.u64 r32, a64;") \
  INTEGER("and.b32 b32, b32, 31; shr.s32 c32, c32, 28; fns.b32 r32, a32, b32, c32;") \
  FIELD("bfe.u32 r32, a32") FIELD("bfe.s32 r32, a32") FIELD("bfe.u64 r64, a64") FIELD("bfe.s64 r64, a64") \
  FIELD("bfi.b32 r32, a32, d32") FIELD("bfi.b64 r64, a64, d64") \
  INTEGER("lop3.b32 r32, a32, b32, c32, 0xE8;") INTEGER("lop3.b32 r32, a32, b32, c32, 0x1B;") \
  INTEGER("selp.b64 r64, a64, b64, s;") INTEGER("setp.lt.and.s32 p|q, a32, b32, s;") \
  INTEGER("setp.ge.or.u32 p|q, a32, b32, !s;") INTEGER("setp.ne.xor.b16 p|q, a16, b16, s;") \
  INTEGER("set.lt.u32.s64 r32, a64, b64;") INTEGER("set.gt.f32.u32 r32, a32, b32;") \
  INTEGER("setp.lt.s32 p, a32, b32; xor.pred q, p, s; not.pred p, p; and.pred p, p, s;") \
  INTEGER("mov.b64 r64, {a32, b32};") INTEGER("mov.b64 r64, {a16, b16, c16, d16};") \
  INTEGER("mov.b64 {_, r32}, a64;") INTEGER("mov.b32 {b16, r16}, a32;") \
  INTEGER("add.cc.u64 r64, a64, b64; addc.u32 r32, c32, d32;") INTEGER("sub.cc.u64 r64, a64, b64; subc.u32 r32, c32, d32;") \
  INTEGER("add.cc.u32 a32, a32, b32; addc.cc.u64 r64, c64, d64; addc.u32 r32, 0, 0;") \
  INTEGER("sub.cc.s32 a32, a32, b32; subc.cc.s64 r64, c64, d64; subc.s32 r32, 0, 0;") \
  INTEGER("mad.lo.cc.u32 a32, a32, b32, c32; madc.hi.cc.u64 r64, b64, c64, d64; addc.u32 r32, a32, 0;") \
  INTEGER("cvt.s32.s8 r32, a32;") INTEGER("cvt.u32.u8 r32, a16;") INTEGER("cvt.s64.s16 r64, a16;") \
  INTEGER("cvt.u64.s32 r64, a32;") INTEGER("cvt.s64.u32 r64, a32;") INTEGER("cvt.u16.u64 r16, a64;") \
  INTEGER("cvt.s8.s32 r16, a32;") INTEGER("cvt.sat.u8.s32 r32, a32;") INTEGER("cvt.sat.s16.u64 r16, a64;") \
  INTEGER("cvt.sat.u32.s64 r32, a64;")

// PTX leaves a division by zero open, and a position or length beyond 255.
#define DIVIDE(op, t, w) INTEGER("setp.ne.b" #w " p, b" #w ", 0; @p " op "." t #w " r" #w ", a" #w ", b" #w ";")
#define FIELD(text) INTEGER("and.b32 b32, b32, 127; and.b32 c32, c32, 127; " text ", b32, c32;")

#define F1(op, k, t, w) FORM(k, k, op "." t " r" #w ", a" #w ";")
#define F2(op, k, t, w) FORM(k, k, op "." t " r" #w ", a" #w ", b" #w ";")
#define F3(op, k, t, w) FORM(k, k, op "." t " r" #w ", a" #w ", b" #w ", c" #w ";")
#define TEST(op, k, t, w) FORM(k, INTEGERS, "setp." op "." t " p, a" #w ", b" #w ";")
#define CLASS(op, k, t, w) FORM(k, INTEGERS, "testp." op "." t " p, a" #w ";")
#define WIDE(shape, op) shape(op, SINGLES, "f32", 32) shape(op, DOUBLES, "f64", 64)
#define NARROW(shape, op) shape(op, HALVES, "f16", 16) shape(op, HALVES, "f16x2", 32) shape(op, BRAINS, "bf16", 16) shape(op, BRAINS, "bf16x2", 32)
#define ROUNDED(shape, op) WIDE(shape, op ".rn") WIDE(shape, op ".rz") WIDE(shape, op ".rm") WIDE(shape, op ".rp")
#define ORDERS(op) WIDE(TEST, op) TEST(op, HALVES, "f16", 16) TEST(op, BRAINS, "bf16", 16)
#define CONVERT(from, to, i, text) \
  FORM(from, to, "cvt.rn" i "." text) FORM(from, to, "cvt.rz" i "." text) FORM(from, to, "cvt.rm" i "." text) FORM(from, to, "cvt.rp" i "." text)

#define FLOAT_FORMS \
  ROUNDED(F2, "add") ROUNDED(F2, "sub") ROUNDED(F2, "mul") ROUNDED(F2, "div") ROUNDED(F3, "fma") ROUNDED(F1, "sqrt") \
  ROUNDED(F1, "rcp") WIDE(F1, "abs") WIDE(F1, "neg") WIDE(F2, "min") WIDE(F2, "max") WIDE(F2, "copysign") \
  NARROW(F2, "add.rn") NARROW(F2, "sub.rn") NARROW(F2, "mul.rn") NARROW(F3, "fma.rn") NARROW(F1, "abs") NARROW(F1, "neg") \
  NARROW(F2, "min") NARROW(F2, "max.NaN") F2("min.NaN", SINGLES, "f32", 32) F2("max.ftz", SINGLES, "f32", 32) \
  F2("add.rn.ftz", SINGLES, "f32", 32) F2("mul.rn.sat", SINGLES, "f32", 32) F2("add.ftz.sat", HALVES, "f16", 16) \
  ORDERS("lt") ORDERS("le") ORDERS("gt") ORDERS("ge") ORDERS("eq") ORDERS("ne") ORDERS("ltu") ORDERS("leu") ORDERS("gtu") \
  ORDERS("geu") ORDERS("equ") ORDERS("neu") ORDERS("num") ORDERS("nan") TEST("lt.ftz", SINGLES, "f32", 32) \
  WIDE(CLASS, "finite") WIDE(CLASS, "infinite") WIDE(CLASS, "number") WIDE(CLASS, "notanumber") WIDE(CLASS, "normal") \
  WIDE(CLASS, "subnormal") \
  FORM(HALVES, INTEGERS, "setp.lt.f16x2 p|q, a32, b32;") FORM(HALVES, INTEGERS, "set.lt.f16x2.f16x2 r32, a32, b32;") \
  FORM(HALVES, INTEGERS, "set.geu.u32.f16x2 r32, a32, b32;") FORM(HALVES, INTEGERS, "set.eq.f16.f16 r16, a16, b16;") \
  FORM(SINGLES, INTEGERS, "set.gt.u32.f32 r32, a32, b32;") FORM(DOUBLES, INTEGERS, "set.le.f32.f64 r32, a64, b64;") \
  CONVERT(SINGLES, INTEGERS, "i", "s32.f32 r32, a32;") CONVERT(SINGLES, INTEGERS, "i", "u32.f32 r32, a32;") \
  CONVERT(SINGLES, INTEGERS, "i", "s64.f32 r64, a32;") CONVERT(SINGLES, INTEGERS, "i", "u64.f32 r64, a32;") \
  CONVERT(DOUBLES, INTEGERS, "i", "s32.f64 r32, a64;") CONVERT(DOUBLES, INTEGERS, "i", "u32.f64 r32, a64;") \
  CONVERT(DOUBLES, INTEGERS, "i", "s64.f64 r64, a64;") CONVERT(DOUBLES, INTEGERS, "i", "u64.f64 r64, a64;") \
  CONVERT(SINGLES, INTEGERS, "i", "u16.f32 r16, a32;") CONVERT(HALVES, INTEGERS, "i", "s32.f16 r32, a16;") \
  CONVERT(SINGLES, SINGLES, "i", "f32.f32 r32, a32;") CONVERT(DOUBLES, DOUBLES, "i", "f64.f64 r64, a64;") \
  CONVERT(INTEGERS, SINGLES, "", "f32.s32 r32, a32;") CONVERT(INTEGERS, SINGLES, "", "f32.u32 r32, a32;") \
  CONVERT(INTEGERS, SINGLES, "", "f32.s64 r32, a64;") CONVERT(INTEGERS, SINGLES, "", "f32.u64 r32, a64;") \
  CONVERT(INTEGERS, DOUBLES, "", "f64.s64 r64, a64;") CONVERT(INTEGERS, DOUBLES, "", "f64.u64 r64, a64;") \
  CONVERT(INTEGERS, HALVES, "", "f16.s32 r16, a32;") CONVERT(DOUBLES, SINGLES, "", "f32.f64 r32, a64;") \
  CONVERT(SINGLES, HALVES, "", "f16.f32 r16, a32;") CONVERT(SINGLES, BRAINS, "", "bf16.f32 r16, a32;") \
  FORM(DOUBLES, HALVES, "cvt.rn.f16.f64 r16, a64;") FORM(SINGLES, HALVES, "cvt.rn.f16x2.f32 r32, a32, b32;") \
  FORM(SINGLES, BRAINS, "cvt.rn.bf16x2.f32 r32, a32, b32;") FORM(HALVES, SINGLES, "cvt.f32.f16 r32, a16;") \
  FORM(BRAINS, SINGLES, "cvt.f32.bf16 r32, a16;") FORM(SINGLES, DOUBLES, "cvt.f64.f32 r64, a32;") \
  FORM(SINGLES, DOUBLES, "cvt.ftz.f64.f32 r64, a32;") FORM(SINGLES, SINGLES, "cvt.sat.f32.f32 r32, a32;")

#define ATOMIC(k, op, t, w) \
  FORM(k, k, "atom.global." op "." t #w " d" #w ", [m], b" #w "; ld.global.b" #w " r" #w ", [m];") \
  FORM(k, k, "atom.shared." op "." t #w " d" #w ", [w], b" #w "; ld.shared.b" #w " r" #w ", [w];")
#define SHUFFLE(mode, clamp) INTEGER("shfl.sync." mode ".b32 r32|p, a32, b32, " clamp ", -1;")
#define REDUCE(op) INTEGER("redux.sync." op " r32, a32, -1;")

#define MEMORY_AND_WARP_FORMS \
  ATOMIC(INTEGERS, "add", "u", 32) ATOMIC(INTEGERS, "add", "u", 64) ATOMIC(INTEGERS, "min", "s", 32) \
  ATOMIC(INTEGERS, "max", "u", 32) ATOMIC(INTEGERS, "min", "u", 64) ATOMIC(INTEGERS, "max", "s", 64) \
  ATOMIC(INTEGERS, "inc", "u", 32) ATOMIC(INTEGERS, "dec", "u", 32) ATOMIC(INTEGERS, "and", "b", 32) \
  ATOMIC(INTEGERS, "or", "b", 64) ATOMIC(INTEGERS, "xor", "b", 32) ATOMIC(INTEGERS, "exch", "b", 64) \
  ATOMIC(SINGLES, "add", "f", 32) ATOMIC(DOUBLES, "add", "f", 64) \
  INTEGER("atom.global.cas.b32 r32, [m], b32, c32; ld.global.b64 r64, [m];") \
  INTEGER("red.global.add.s32 [m+4], b32; ld.global.b64 r64, [m];") \
  INTEGER("ld.global.s8 r32, [m+3];") INTEGER("ld.shared.s16 r64, [w+2];") INTEGER("ld.global.u8 r16, [m+7];") \
  INTEGER("ld.global.v2.b32 {b32, r32}, [m];") INTEGER("st.shared.v4.u8 [w+4], {a16, b16, c16, d16}; ld.shared.b64 r64, [w];") \
  SHUFFLE("up", "0") SHUFFLE("down", "31") SHUFFLE("bfly", "31") SHUFFLE("idx", "31") SHUFFLE("up", "0x1800") \
  SHUFFLE("down", "0x181F") SHUFFLE("bfly", "0x101F") SHUFFLE("idx", "0x1C1F") \
  INTEGER("vote.sync.ballot.b32 r32, s, -1;") INTEGER("setp.ne.b32 p, b32, 1; vote.sync.all.pred p, p, -1;") \
  INTEGER("setp.eq.b32 p, b32, 1; vote.sync.any.pred p, p, -1;") INTEGER("setp.eq.b32 p, b32, 1; vote.sync.uni.pred p, !p, -1;") \
  INTEGER("and.b32 a32, a32, 7; match.any.sync.b32 r32, a32, -1;") INTEGER("match.any.sync.b64 r32, a64, -1;") \
  INTEGER("match.all.sync.b64 r32|p, b64, -1;") \
  REDUCE("add.u32") REDUCE("min.s32") REDUCE("max.u32") REDUCE("and.b32") REDUCE("or.b32") REDUCE("xor.b32")

#define PACKED(op) INTEGER(op " r32, a32, b32;")
#define PACKED3(op) INTEGER(op " r32, a32, b32, c32;")
#define PACKED_FORMS \
  PACKED("add.u16x2") PACKED("add.s16x2") PACKED("min.u16x2") PACKED("min.s16x2") PACKED("max.u16x2") \
  PACKED("max.s16x2") PACKED("min.relu.s16x2") PACKED("max.relu.s16x2") PACKED("min.relu.s32") PACKED("max.relu.s32") \
  PACKED3("dp2a.lo.u32.s32") PACKED3("dp2a.hi.s32.u32") PACKED3("vabsdiff2.u32.u32.u32") PACKED3("vabsdiff4.u32.u32.u32") \
  PACKED3("vabsdiff2.u32.u32.u32.add") PACKED3("vabsdiff4.u32.u32.u32.add")

#define ALL_FORMS INTEGER_FORMS FLOAT_FORMS MEMORY_AND_WARP_FORMS PACKED_FORMS
// clang-format on
