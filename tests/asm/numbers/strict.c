#include <assert.h>
#include <fenv.h>
#include <math.h>

double from_unsigned(unsigned long);
unsigned long to_unsigned(double);

int main(void) {
    feclearexcept(FE_ALL_EXCEPT);
    assert(to_unsigned(3) == 3 && to_unsigned(0x1p63) == 1ul << 63);
    assert(!fetestexcept(FE_ALL_EXCEPT));

    fesetround(FE_DOWNWARD);
    assert(!signbit(from_unsigned(0)));
    assert(from_unsigned(-1ul) == 0x1.fffffffffffffp63);
    return 0;
}
