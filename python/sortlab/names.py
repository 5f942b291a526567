"""The enumerators of sortlab.h, as users spell them."""

OPS = ["sort", "merge", "partition", "top_k", "order_by"]
KEYS = "same i8 u8 i16 u16 i32 u32 i64 u64 i128 f16 bf16 f32 f64".split()
VALUES = "none u32 u64 index index64 counter record".split()
FLOAT_ORDERS = ["nans_last", "nans_by_bits", "nans_unsupported", "nans_always_last"]
