#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, ALIGNMENT = 65536 };

int aligned_frame(int);

void keep(void *slot) {
    if ((uintptr_t)slot % ALIGNMENT != 0) _exit(2);
}

static void caught(int signal) { _exit(0); }

static void overflow(void) {
    aligned_frame(1);
    _exit(1);
}

/* The guard lies between the top of the stack and the next multiple of the alignment below it. */
int main(void) {
    static _Alignas(ALIGNMENT) char memory[5 * ALIGNMENT], handler_stack[ALIGNMENT];
    static ucontext_t context;
    mprotect(memory + 4 * ALIGNMENT + 4 * PAGE, PAGE, PROT_NONE);
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = caught, .sa_flags = SA_ONSTACK}, 0);
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = memory, .ss_size = sizeof memory - PAGE};
    makecontext(&context, overflow, 0);
    return setcontext(&context);
}
