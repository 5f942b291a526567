// What `auto` takes; core/tuning.cuh explains the columns. `make tune` rewrites the lines of one architecture.
// operation, variant, config, keys, values, shapes, n from and to, digits from and to, architecture
CHOICE(merge, merge_path_fused, "", I64, NONE, ONE_ROW, 12001, 6000000, 0, ANY, 90)
CHOICE(merge, merge_path_fused, "", I8 | I16 | I32 | F32, NONE, ONE_ROW, 12001, 12000000, 0, ANY, 90)
CHOICE(merge, merge_path, "", I64, NONE, ONE_ROW, 6000001, 50000000, 0, ANY, 90)
CHOICE(merge, merge_path, "", I8 | I16 | I32 | F32, NONE, ONE_ROW, 12000001, 50000000, 0, ANY, 90)
// The fused search is free while all blocks run at once, which is up to about 32 MB.
CHOICE(merge, merge_path_fused, "", I8 | I16 | F16 | BF16, NONE, ANY, 0, 16777216, 0, ANY, ANY)
CHOICE(merge, merge_path_fused, "", I8 | I16 | I32 | F16 | BF16 | F32, WORDS, ANY, 0, 4194304, 0, ANY, ANY)
CHOICE(merge, merge_path_fused, "", ANY, NONE, ANY, 0, 4194304, 0, ANY, ANY)
CHOICE(merge, merge_path_fused, "", ANY, WORDS, ANY, 0, 2800000, 0, ANY, ANY)
CHOICE(merge, merge_path_fused, "", ANY, RECORDS, ANY, 0, 524288, 0, ANY, ANY)
CHOICE(merge, merge_path, "", ANY, ANY, ANY, 0, ANY, 0, ANY, ANY)
