#include <assert.h>
#include <stdint.h>
#include <string.h>

extern struct { int8_t a; int32_t b; uint32_t c; double d; } padded;
extern const unsigned char packed[5], bits[2], aligned[3];
extern int16_t lanes[4], second_lane;
extern int64_t wide[3], shared;
extern long double extended;
extern void *const pointers[4];
extern int32_t __start_table[], __stop_table[], order;
int chosen(void);

int main(void) {
    assert(padded.a == -1 && padded.b == 2 && padded.c == 0xfffffe && padded.d == 0.5);
    assert(!memcmp(packed, "\1\377\377\377\377", 5));
    assert(bits[0] == 9 && bits[1] == 10);
    assert(lanes[2] == 3 && second_lane == 2);
    assert(wide[0] == -2 && wide[2] == -1 && extended == 3 && shared == 0);
    assert((uintptr_t)aligned % 4096 == 0);
    assert(!strcmp(pointers[0], "hi") && *(double *)pointers[1] == 2.5);
    assert(*(int16_t *)pointers[2] == 3 && !pointers[3]);
    assert(__stop_table - __start_table == 2 && __start_table[1] == 20);
    assert(order == 10);
    assert(chosen() == 7 && chosen() == 14);
}
