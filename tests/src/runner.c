// Makes the calls of a test's RUN lines before main starts. Each call has a block of memory that
// holds its arguments and receives its result; the blocks come from one file and go to another.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct run {
    void (*call)(void *memory);
    uint64_t bytes;
};

extern const struct run faro_test_runs[];

__attribute__((constructor)) static void make_calls(void) {
    FILE *before = fopen("before", "rb"), *after = fopen("after", "wb");
    if (!before || !after) abort();
    for (const struct run *run = faro_test_runs; run->call; run++) {
        void *memory = aligned_alloc(64, run->bytes);
        if (fread(memory, run->bytes, 1, before) != 1) abort();
        run->call(memory);
        if (fwrite(memory, run->bytes, 1, after) != 1 || fflush(after)) abort();
        free(memory);
    }
}

__attribute__((weak)) int main(void) { return 0; }
