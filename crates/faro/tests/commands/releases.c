#include <immintrin.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *next; int (*visit)(struct node); long small; __int128 wide; char name[9]; };
extern int absent __attribute__((weak));
static _Thread_local int calls;
static _Atomic long total;
static jmp_buf escape;

static int visit(struct node node) { calls++; return node.name[1] + (int)(node.wide >> 70); }
static struct node nodes[2] = {{&nodes[1], visit, 1, (__int128)3 << 70, "first"}, {0, visit, 2, -1, "second"}};

__attribute__((noinline)) static double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double result = 0;
    while (count--) result += va_arg(list, double);
    va_end(list);
    return result;
}

__attribute__((noinline)) static int interpret(const unsigned char *code) {
    static void *const handlers[] = {&&stop, &&add, &&twice};
    int value = 1;
    goto *handlers[*code++];
add: value += 3; goto *handlers[*code++];
twice: value *= 2; goto *handlers[*code++];
stop:
    asm goto("cmpl $10, %0; jg %l1" : : "r"(value) : "cc" : large);
    return 0;
large:
    return value;
}

__attribute__((noinline)) static void clamp(int *restrict out, const int *restrict in, int count) {
    for (int i = 0; i < count; i++) if (in[i] > 5) out[i] = in[i] * 3;
}

int main(int count, char **words) {
    for (struct node *node = nodes; node; node = node->next) total += node->visit(*node) + node->small;
    int in[count + 63], out[64] = {0};
    for (int i = 0; i < 64; i++) in[i] = i * count % 11;
    clamp(out, in, 64);
    __m256i lanes = _mm256_abs_epi16(_mm256_adds_epi16(_mm256_loadu_si256((void *)out), _mm256_set1_epi16(-9)));
    if (!setjmp(escape)) longjmp(escape, 1);
    printf("%ld %d %g %d %d %d %d\n", (long)total, calls, sum(2, 0.5, 2.0 * count), &absent ? 1 : 2,
           interpret((const unsigned char[]){1, 2, 2, 0}), _mm256_extract_epi16(lanes, 14), __builtin_flt_rounds());
}
