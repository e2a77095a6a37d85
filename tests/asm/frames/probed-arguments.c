#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, ARGUMENT = 65536, BELOW = 2 * ARGUMENT, STACK = ARGUMENT + 4 * PAGE };

void grows(void *argument, long bytes);
void take(void) {}

static _Alignas(PAGE) char memory[BELOW + PAGE + STACK], handler_stack[ARGUMENT], argument[ARGUMENT];

static void caught(int signal) { _exit(memchr(memory, 1, BELOW) ? 2 : 0); }

static void overflow(void) {
    grows(argument, ARGUMENT - PAGE);
    _exit(1);
}

int main(void) {
    static ucontext_t context;
    memset(argument, 1, sizeof argument);
    mprotect(memory + BELOW, PAGE, PROT_NONE);
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = caught, .sa_flags = SA_ONSTACK}, 0);
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = memory + BELOW + PAGE, .ss_size = STACK};
    makecontext(&context, overflow, 0);
    return setcontext(&context);
}
