kernel void write_terms(global float* own, struct Terms terms) {
    for (uint i = (uint)get_global_id(0); i < terms.count; i += (uint)get_global_size(0))
        own[i] = (float)own_term(terms, i);
}

kernel void check_sums(global const float* restrict sums, struct Terms terms,
                       global struct SumReport* report) {
    for (uint i = (uint)get_global_id(0); i < terms.count; i += (uint)get_global_size(0)) {
        if (sums[i] == (float)right_sum(terms, i)) continue;
        if (atomic_inc(&report->errors) > 0) continue;
        report->index = i;
        report->found = sums[i];
    }
    if (get_local_id(0) == 0) atomic_inc(&report->blocks);
}
