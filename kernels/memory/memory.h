#ifndef SHAKEDOWN_MEMORY_H
#define SHAKEDOWN_MEMORY_H
#ifndef PORTABLE
#include "kernels/device/portable.h"
#endif

/// No two words of a buffer get the same value, so a wrong address shows as well as a wrong bit.
struct Pattern {
    unsigned key;
    unsigned flip;  // all ones for the inverse
};

PORTABLE unsigned pattern_word(struct Pattern pattern, unsigned index) {
    return (index * 0x9E3779B1U + pattern.key) ^ pattern.flip;
}

// A thread writes or copies one vector of four words, and checks several. A block takes one run of
// memory.
enum { vectors_to_check = 8, mismatches_kept = 8 };

struct Mismatch {
    unsigned index;
    unsigned found;
};

struct CheckReport {
    unsigned blocks;  // that ran, so that a check which was skipped cannot pass
    unsigned errors;
    struct Mismatch first[mismatches_kept];
};

#endif
