// libatomic's functions for one thread, so that the test needs no such library.

#include <assert.h>
#include <stdbool.h>
#include <string.h>

// The compiler keeps these names for its builtins.
void load(size_t, void *, void *, int) __asm__("__atomic_load");
void store(size_t, void *, void *, int) __asm__("__atomic_store");
bool exchange(size_t, void *, void *, void *, int, int) __asm__("__atomic_compare_exchange");

void load(size_t size, void *place, void *result, int order) {
    assert(order == __ATOMIC_SEQ_CST);
    memcpy(result, place, size);
}

void store(size_t size, void *place, void *value, int order) {
    assert(order == __ATOMIC_SEQ_CST);
    memcpy(place, value, size);
}

bool exchange(size_t size, void *place, void *expected, void *value, int success, int failure) {
    assert(success == __ATOMIC_SEQ_CST && failure == __ATOMIC_SEQ_CST);
    bool is_equal = memcmp(place, expected, size) == 0;
    memcpy(is_equal ? place : expected, is_equal ? value : place, size);
    return is_equal;
}
