#include <assert.h>
#include <setjmp.h>
#include <unwind.h>

int outer(int first, int second);
long stack_moved_by_unwinding(_Bool is_direct);

static jmp_buf unwound;
static int cleanups[4], count;

void cleaned(int value) { cleanups[count++] = value; }

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                struct _Unwind_Exception *exception, struct _Unwind_Context *context,
                                void *argument) {
    if (actions & _UA_END_OF_STACK) longjmp(unwound, 1);
    return _URC_NO_REASON;
}

int step(int value) {
    static struct _Unwind_Exception exception;
    if (!value) _Unwind_ForcedUnwind(&exception, stop, 0);
    return 10 * value;
}

int main(void) {
    if (!setjmp(unwound)) outer(0, 5);
    if (!setjmp(unwound)) outer(7, 0);
    assert(count == 4 && cleanups[0] == -1 && cleanups[1] == 0 && cleanups[2] == 70 && cleanups[3] == 7);
    if (setjmp(unwound)) return 1;
    assert(stack_moved_by_unwinding(1) == 0 && stack_moved_by_unwinding(0) == 0);
}
