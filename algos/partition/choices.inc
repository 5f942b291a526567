// What `auto` takes; core/tuning.cuh explains the columns. `make tune` rewrites the lines of one architecture.
// operation, variant, config, keys, values, shapes, n from and to, digits from and to, architecture
// One launch saves the host more time than a look-back can save the GPU, so these two are not tuned.
CHOICE(partition, partition_recount, "", ANY, ANY, ANY, 0, 8192, 0, ANY, ANY)
CHOICE(partition, partition_resident, "", ANY, ANY, ANY, 0, ANY, 0, ANY, ANY)
CHOICE(partition, partition_dual, "", I8 | I32 | F32, NONE, ONE_ROW, 1500001, 3000000, 0, ANY, 90)
CHOICE(partition, partition_dual, "64", I16 | I64, NONE, ONE_ROW, 1500001, 400000000, 0, ANY, 90)
CHOICE(partition, partition_dual, "64", I8 | I32 | F32, NONE, ONE_ROW, 3000001, 400000000, 0, ANY, 90)
CHOICE(partition, partition_dual, "", ANY, ANY, ANY, 0, ANY, 0, ANY, ANY)
