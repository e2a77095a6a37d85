#include <assert.h>
#include <string.h>
#include <xmmintrin.h>

#define WIN64 __attribute__((ms_abi))

struct big {
    long words[40];
};

__int128 pair_is_not_split(long, long, long, long, long, __int128, long);
double sum_of_variable_arguments(int, ...);
int format(char *, const char *, double, long double);
int forward_variable_arguments(char *, size_t, const char *, ...);
long callee_gets_a_copy(struct big *);
WIN64 double relay_microsoft(int, double, long *, double, long, __m128);

long spoil_copy(signed char add, struct big copy) {
    long last = copy.words[39];
    *(volatile long *)&copy.words[39] = 0;
    return last + add;
}

WIN64 double microsoft(int a, double b, long *c, double d, long e, __m128 f) {
    return a + 10 * b + 100 * *c + 1000 * d + 10000 * e + 100000 * f[3];
}

int main(void) {
    assert(pair_is_not_split(0, 0, 0, 0, 0, (__int128)1 << 64, 1) == ~0ul);

    // More of each kind than there are registers.
    assert(sum_of_variable_arguments(9, 1, 1., 1, 2., 1, 3., 1, 4., 1, 5., 1, 6., 1, 7., 1, 8., 2, 9.) == 54);

    char text[64];
    format(text, "%g %Lg %d", 1.5, 2.5L);
    assert(!strcmp(text, "1.5 2.5 7"));
    forward_variable_arguments(text, sizeof text, "%d %g %d %d %d", 1, 2.5, 3, 4, 5);
    assert(!strcmp(text, "1 2.5 3 4 5"));

    struct big big = {.words[39] = 8};
    assert(callee_gets_a_copy(&big) == 7 && big.words[39] == 8);

    long three = 3;
    assert(relay_microsoft(1, 4, &three, 2, 5, _mm_set_ps(6, 0, 0, 0)) == 654325);
    return 0;
}
