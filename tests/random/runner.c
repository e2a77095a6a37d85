// Calls each generated function on a buffer from standard input, and writes the buffer back.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

struct run {
    void (*call)(void *buffer);
    uint64_t bytes;
};

static _Unwind_Reason_Code go_on(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                 struct _Unwind_Exception *exception,
                                 struct _Unwind_Context *context, void *parameter) {
    return _URC_NO_REASON;
}

// Unwinds to the nearest landing pad, which catches by not resuming.
void throw(void) {
    static struct _Unwind_Exception exception;
    _Unwind_ForcedUnwind(&exception, go_on, 0);
    abort();
}

int run_all(const struct run *runs) {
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
