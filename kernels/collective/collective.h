#ifndef SHAKEDOWN_COLLECTIVE_H
#define SHAKEDOWN_COLLECTIVE_H
#ifndef PORTABLE
#include "kernels/device/portable.h"
#endif

/// The terms of one all-reduce. They are whole numbers whose sum fills a float's 24 bits, so the
/// sum is exact in any order, and each member can work it out without the others' terms.
struct Terms {
    unsigned key;  // another for each all-reduce, so that no earlier answer passes
    unsigned count;
    unsigned members;
    unsigned own_mark;  // what tells this member's terms from its neighbours'
    unsigned all_marks;
};

enum { member_marks = 61, sums_to_a_thread = 16 };

PORTABLE unsigned common_term(struct Terms terms, unsigned index) {
    return 1 + mix_bits(index ^ terms.key) % ((1U << 24) / terms.members - member_marks);
}

PORTABLE unsigned own_term(struct Terms terms, unsigned index) {
    return common_term(terms, index) + terms.own_mark;
}

PORTABLE unsigned right_sum(struct Terms terms, unsigned index) {
    return common_term(terms, index) * terms.members + terms.all_marks;
}

struct SumReport {
    unsigned blocks;  // that ran, so that a check which was skipped cannot pass
    unsigned errors;
    unsigned index;  // of one that is wrong
    float found;
};

#endif
