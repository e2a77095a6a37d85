#include <stdbool.h>
#include <unwind.h>

void marked_calls(bool), marked_callee(bool), without_pads(void);

static void *caller;
static int frames_seen;

void record(void) { caller = __builtin_return_address(0); }
void record_apart(void) { caller = __builtin_return_address(0); }

static bool calls_from_two_places(void (*function)(bool)) {
    function(true);
    void *first = caller;
    function(false);
    return caller != first;
}

_Unwind_Reason_Code counting_personality(void) {
    frames_seen++;
    return _URC_CONTINUE_UNWIND;
}

// Nothing catches it, so this returns after the search.
void raise_exception(void) {
    static struct _Unwind_Exception exception;
    _Unwind_RaiseException(&exception);
}

int main(void) {
    without_pads();
    return !(calls_from_two_places(marked_calls) && calls_from_two_places(marked_callee) && frames_seen == 1);
}
