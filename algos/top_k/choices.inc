// What `auto` takes; core/tuning.cuh explains the columns. `make tune` rewrites the lines of one architecture.
// operation, variant, config, keys, values, shapes, n from and to, digits from and to, architecture
CHOICE(top_k, warp_select, "", ANY, ANY, ANY, 0, 1024, 0, ANY, ANY)
CHOICE(top_k, sample_filter, "", ANY, ANY, LARGE_K, 0, ANY, 0, ANY, ANY)
CHOICE(top_k, group_maxima, "", ANY, ANY, ANY, 0, ANY, 0, ANY, ANY)
CHOICE(top_k, full_sort, "", ANY, ANY, ANY, 0, ANY, 0, ANY, ANY)
