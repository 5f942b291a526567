// What `auto` takes for a user's key. The bounds are those that choices.inc has for numbers and for the table comparator.
// operation, variant, config, keys, values, shapes, n from and to, digits from and to, architecture
CHOICE(sort, segment_per_block, "", USER, ANY, SEGMENTS, 0, ANY, 0, ANY, ANY)
CHOICE(sort, rank_sort, "", USER, ANY, FEW_ITEMS, 0, ANY, 0, ANY, ANY)
CHOICE(sort, warp_merge_skip, "", USER, ANY, ANY, 0, ANY, 0, ANY, ANY)
CHOICE(sort, splitter_merge, "", USER, ANY, ANY, 524288, ANY, 0, ANY, ANY)
CHOICE(sort, merge_sort_skip, "", USER, ANY, ANY, 0, ANY, 0, ANY, ANY)
