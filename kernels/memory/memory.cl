static uint checked_vector(uint step) {
    return ((uint)get_group_id(0) * vectors_to_check + step) * (uint)get_local_size(0) +
           (uint)get_local_id(0);
}

static uint4 pattern_vector(struct Pattern pattern, uint vector) {
    const uint word = 4 * vector;
    return (uint4)(pattern_word(pattern, word), pattern_word(pattern, word + 1),
                   pattern_word(pattern, word + 2), pattern_word(pattern, word + 3));
}

kernel void write_pattern(global uint4* memory, struct Pattern pattern) {
    const uint vector = (uint)get_global_id(0);
    memory[vector] = pattern_vector(pattern, vector);
}

kernel void copy_vectors(global uint4* restrict target, global const uint4* restrict source) {
    const uint vector = (uint)get_global_id(0);
    target[vector] = source[vector];
}

static __attribute__((noinline)) void note_mismatches(global struct CheckReport* report,
                                                      struct Pattern pattern, uint vector,
                                                      uint4 found) {
    const uint words[] = {found.x, found.y, found.z, found.w};
    for (uint i = 0; i < 4; ++i) {
        if (words[i] == pattern_word(pattern, 4 * vector + i)) continue;
        const uint earlier = atomic_inc(&report->errors);
        if (earlier >= mismatches_kept) continue;
        report->first[earlier].index = 4 * vector + i;
        report->first[earlier].found = words[i];
    }
}

kernel void check_pattern(global const uint4* restrict memory, struct Pattern pattern,
                          global struct CheckReport* report) {
    uint4 found[vectors_to_check];  // all loads are under way before the first is needed
#pragma unroll
    for (uint step = 0; step < vectors_to_check; ++step) found[step] = memory[checked_vector(step)];
#pragma unroll
    for (uint step = 0; step < vectors_to_check; ++step) {
        const uint vector = checked_vector(step);
        const uint4 wrong = found[step] ^ pattern_vector(pattern, vector);
        if (wrong.x | wrong.y | wrong.z | wrong.w)
            note_mismatches(report, pattern, vector, found[step]);
    }
    if (get_local_id(0) == 0) atomic_inc(&report->blocks);
}
