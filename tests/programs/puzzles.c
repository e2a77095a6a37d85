// Sums with known answers: recursion, wide arithmetic, vectorised loops, callbacks and longjmp.

#include <assert.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

APART int queens(unsigned all, unsigned columns, unsigned left, unsigned right) {
    int found = columns == all;
    for (unsigned open = all & ~(columns | left | right); open; open &= open - 1) {
        unsigned bit = open & -open;
        found += queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
    return found;
}

APART int factorial_digit_sum(unsigned n) {
    uint64_t limbs[n / 4 + 1], used = 1, base = 1000000000000000000;
    limbs[0] = 1;
    for (; n; n--) {
        unsigned __int128 carry = 0;
        for (uint64_t i = 0; i < used; i++) {
            carry += (unsigned __int128)limbs[i] * n;
            limbs[i] = carry % base;
            carry /= base;
        }
        if (carry) limbs[used++] = carry;
    }
    int sum = 0;
    while (used--)
        for (uint64_t rest = limbs[used]; rest; rest /= 10) sum += rest % 10;
    return sum;
}

APART int primes_below(int n) {
    unsigned char *is_composite = calloc(n, 1);
    for (int p = 2; p * p < n; p++)
        for (int multiple = p * p; multiple < n; multiple += p) is_composite[multiple] = 1;
    int count = 0;
    for (int i = 2; i < n; i++) count += !is_composite[i];
    free(is_composite);
    return count;
}

APART double integrate(double (*f)(double), double from, double to, int steps) {
    double width = (to - from) / steps, sum = 0;
    for (int i = 0; i < steps; i++) sum += f(from + (i + 0.5) * width);
    return sum * width;
}

static double circle(double x) { return sqrt(1 - x * x); }

static jmp_buf on_error;

// Reverse Polish notation, one character a word.
APART int evaluate(const char *text) {
    int stack[16], *top = stack;
    for (;; text++) switch (*text) {
        case '0' ... '9': *++top = *text - '0'; break;
        case '+': top--, *top += top[1]; break;
        case '-': top--, *top -= top[1]; break;
        case '*': top--, *top *= top[1]; break;
        case '/':
            if (!*top--) longjmp(on_error, 1);
            *top /= top[1];
            break;
        default: return *top;
        }
}

int main(void) {
    volatile int eight = 8;
    assert(queens((1 << eight) - 1, 0, 0, 0) == 92);
    assert(factorial_digit_sum(92 + eight) == 648);
    assert(primes_below(1250 * eight) == 1229);
    assert(fabs(2 * integrate(circle, -1, 1, 10000) - M_PI) < 1e-5);
    assert(evaluate("29-78+*4/") == -26);
    if (!setjmp(on_error)) return evaluate("10/") | 1;
    return eight - 8;
}
