// Calls each generated function on a buffer from standard input, and writes the buffer back.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct run {
    void (*call)(void *buffer);
    uint64_t bytes;
};

extern const struct run runs[];

int main(void) {
    alarm(20); // A miscompiled loop may never end.
    for (const struct run *run = runs; run->call; run++) {
        void *buffer = malloc(run->bytes);
        if (fread(buffer, run->bytes, 1, stdin) != 1) return 1;
        run->call(buffer);
        if (fwrite(buffer, run->bytes, 1, stdout) != 1 || fflush(stdout)) return 1;
        free(buffer);
    }
    return 0;
}
