// The benchmarks' kernels. Each reads `n` bytes, may write as many, and returns a checksum.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t Words __attribute__((vector_size(32), aligned(1)));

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

// Eight sums stay in registers round the loop, although they are needed after a call.
__attribute__((noinline)) void note(uint8_t *out, size_t n) { out[0] = n; }

KERNEL(sum_then_call) {
    Words sums[8] = {0};
    for (size_t i = 0; i + sizeof sums <= n; i += sizeof sums)
#pragma clang loop unroll(full)
        for (int k = 0; k < 8; k++) sums[k] += ((const Words *)(in + i))[k];
    note(out, n);
    memcpy(out + 1, sums, sizeof sums);
    return out[9];
}

// Rounds of adding, rotating and exclusive-or on sixteen vectors: no register is left for a temporary.
static void mix(Words *a, Words *b, Words *c, Words *d, Words message) {
    *a += *b + message, *d ^= *a, *d = *d << 11 | *d >> 21;
    *c += *d, *b ^= *c, *b = *b << 5 | *b >> 27;
}

KERNEL(crowded_rounds) {
    Words s[16];
    memcpy(s, in, sizeof s);
    for (size_t i = 0; i + 8 * sizeof *s <= n; i += 8 * sizeof *s) {
        const Words *message = (const Words *)(in + i);
#pragma clang loop unroll(full)
        for (int k = 0; k < 8; k++) {
            int skew = k / 4;
            mix(&s[k % 4], &s[4 + (k + skew) % 4], &s[8 + (k + 2 * skew) % 4], &s[12 + (k + 3 * skew) % 4], message[k]);
        }
    }
    memcpy(out, s, sizeof s);
    return out[0];
}

// Computed goto, with a call in one handler.
KERNEL(threaded) {
    static const void *const handlers[] = {&&add, &&flip, &&scale, &&put, &&swap, &&rotate, &&call, &&get};
    const uint8_t *end = in + n;
    uint64_t a = 1, b = 2;
#define NEXT if (in == end) return a ^ b; goto *handlers[*in++ % 8]
    NEXT;
add: a += b; NEXT;
flip: b ^= a >> 3; NEXT;
scale: a = a * 5 + 1; NEXT;
put: out[b & 255] = a; NEXT;
swap: a ^= b, b ^= a; NEXT;
rotate: b = b << 9 | b >> 55; NEXT;
call: if (a % 1024 == 0) note(out, b); NEXT;
get: a -= in[-1]; NEXT;
}
