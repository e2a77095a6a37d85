// The benchmarks' kernels. Each reads `n` bytes, may write as many, and returns a checksum.

#include <stddef.h>
#include <stdint.h>

#define KERNEL(name) uint64_t name(uint8_t *restrict out, const uint8_t *restrict in, size_t n)

// Stride-3 shuffles, widening and narrowing.
KERNEL(to_grey) {
    for (size_t i = 0; i < n / 3; i++)
        out[i] = (77 * in[3 * i] + 150 * in[3 * i + 1] + 29 * in[3 * i + 2]) >> 8;
    return out[n / 6];
}

// Conversions, FMA, and a minimum and maximum.
KERNEL(contrast) {
    for (size_t i = 0; i < n; i++) {
        float x = (in[i] - 128.0f) * 1.5f + 128.0f;
        x = x < 0 ? 0 : x;
        out[i] = x > 255 ? 255 : x;
    }
    return out[n / 2];
}

// A minimum with its index.
KERNEL(darkest) {
    size_t at = 0;
    uint8_t least = 255;
    for (size_t i = 0; i < n; i++)
        if (in[i] < least) least = in[i], at = i;
    return at;
}

// A chain of multiplications and rotations.
KERNEL(hash) {
    uint64_t h = 1;
    for (size_t i = 0; i < n; i++) {
        h = (h ^ in[i]) * 0x9e3779b97f4a7c15;
        h = h << 23 | h >> 41;
    }
    return h;
}

// A jump table in a loop.
KERNEL(interpret) {
    uint64_t a = 1, b = 2;
    for (size_t i = 0; i < n; i++)
        switch (in[i] % 7) {
        case 0: a += b; break;
        case 1: b ^= a >> 3; break;
        case 2: a = a * 5 + 1; break;
        case 3: out[i] = a; break;
        case 4: b += a / 10; break;
        case 5: a -= in[b % n]; break;
        default: b = ~b;
        }
    return a ^ b;
}
