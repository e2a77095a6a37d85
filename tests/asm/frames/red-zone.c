#define _GNU_SOURCE
#include <signal.h>
#include <string.h>
#include <ucontext.h>

enum { RED_ZONE = 128, SPOILT = 256 };

static void spoil_stack(int signal, siginfo_t *info, void *context) {
    char *stack = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
    memset(stack - RED_ZONE - SPOILT, 0xee, SPOILT);
}

// Before the constructor that makes the calls.
__attribute__((constructor(101))) static void handle_traps(void) {
    static char own_stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = sizeof own_stack}, 0);
    struct sigaction action = {.sa_sigaction = spoil_stack, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGTRAP, &action, 0);
}
