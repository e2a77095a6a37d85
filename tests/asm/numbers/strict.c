#include <assert.h>
#include <fenv.h>
#include <math.h>

double from_unsigned(unsigned long);
unsigned long to_unsigned(double);
unsigned long half_to_unsigned(float);
double nearest_away(double);
double greater_number(double, double);
double lesser_number(double, double);
_Bool is_less(long double, long double);
void divide_pair(float *, const float *);

int main(void) {
    feclearexcept(FE_ALL_EXCEPT);
    assert(to_unsigned(3) == 3 && to_unsigned(0x1p63) == 1ul << 63);
    assert(half_to_unsigned(3) == 3);
    assert(greater_number(NAN, 1) == 1 && lesser_number(2, NAN) == 2);
    assert(is_less(1, 2));
    float pair[] = {6, 8};
    divide_pair(pair, (float[]){2, 4});
    assert(pair[0] == 3 && pair[1] == 2);
    assert(!fetestexcept(FE_ALL_EXCEPT));

    assert(!is_less(NAN, 2) && fetestexcept(FE_INVALID));

    fesetround(FE_DOWNWARD);
    assert(!signbit(from_unsigned(0)));
    assert(from_unsigned(-1ul) == 0x1.fffffffffffffp63);
    assert(nearest_away(2.5) == 3);
    return 0;
}
