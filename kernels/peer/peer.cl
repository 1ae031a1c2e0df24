kernel void chase_peer(global const volatile uint* words, uint last, uint at, uint hops,
                       global uint* end) {
    for (uint i = 0; i < hops && at <= last; ++i) at = words[at];
    *end = at;
}
