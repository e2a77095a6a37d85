// At each stop, every variable in scope has a value. Optimised code must show that value or none.

typedef int Ints __attribute__((vector_size(16)));
typedef int WideInts __attribute__((vector_size(32)));
typedef short Shorts __attribute__((vector_size(16)));
typedef long Longs __attribute__((vector_size(32)));
typedef unsigned char Bytes __attribute__((vector_size(16)));

#define NOINLINE __attribute__((noinline))
// Stops with every register as it is.
#define HERE __asm__ volatile("int3; nop")
// These stop in a callee. The `cld` tells the script to look at the caller.
NOINLINE void stop(void) { __asm__ volatile("int3; cld"); }
NOINLINE __attribute__((const)) int pure_stop(int x) { __asm__("int3; cld" : "+r"(x)); return x; }
NOINLINE void escape(void *p) { __asm__ volatile("" : : "r"(p) : "memory"); }
NOINLINE void add_to(int *p, int n) { *p += n; }
NOINLINE void overwrite(int *p) { *p = 77; }

volatile int one = 1, two = 2, minus_nine = -9;
volatile long big = 0x123456789abcdef0;
volatile long sink;

NOINLINE int unread_lanes(int a, int b) {
  Ints w = {a, b, 3, a + b};
  w = w * w + a;
  stop();
  return w[1] + w[3];
}

NOINLINE int unread_half(WideInts a, WideInts b) {
  WideInts sum = a * b + a;
  HERE;
  stop();
  return sum[0] + sum[1] + sum[2];
}

NOINLINE long unread_odd_lanes(Ints a, Ints b) {
  WideInts mixed = __builtin_shufflevector(a, b, 1, 5, 3, 7, 0, 4, 2, 6);
  HERE;
  { // Out of sight at the stop, where it has no value yet.
    Longs product = ((Longs)mixed & 0xffffffff) * 3;
    return product[0] + product[1] + product[2] + product[3];
  }
}

NOINLINE int only_summed(Shorts a, Shorts b) {
  WideInts products = __builtin_convertvector(a, WideInts) * __builtin_convertvector(b, WideInts);
  HERE;
  return __builtin_reduce_add(products);
}

NOINLINE void splat_constant(int a) {
  Ints sevens = (Ints){a, a, a, a} * 0 + 7;
  stop();
  sink = sevens[2];
}

NOINLINE void deleted_arithmetic(int n, unsigned u, long l) {
  int halved = n >> 1, third = n / 3, rest = n % 4, is_small = n < 5;
  unsigned top = (u + 100) >> 4, is_large = u > 5;
  long widened = n, is_huge = (unsigned long)l > 5;
  signed char narrowed = l;
  HERE;
  sink = n, sink = u, sink = l;
}

NOINLINE void removed_store(int n) {
  int x = 1;
  escape(&x);
  x = 42;
  x = pure_stop(n);
  escape(&x);
  stop();
}

NOINLINE void removed_store_before_callee(void) {
  int x = 5;
  overwrite(&x);
  stop();
  escape(&x);
}

NOINLINE void merged_stores(int n) {
  int x = 0;
  escape(&x);
  if (n > 1) {
    sink = 1;
    x = n * 3;
  } else {
    x = n + 8;
  }
  add_to(&x, 100);
  stop();
}

struct Triple { long first, second, third; };

NOINLINE void removed_store_to_a_field(int n) {
  struct Triple t = {1, 2, 3};
  escape(&t);
  t.second = 20;
  t.second = pure_stop(n);
  escape(&t);
  stop();
}

NOINLINE void fields_that_are_gone(long n) {
  struct Triple t = {n, big, big};
  HERE;
  sink = t.first;
}

NOINLINE void stores_sunk_from_a_loop(int n) {
  int total = 0;
  escape(&total);
  for (int i = 0; i < n + 2; i++) {
    total += pure_stop(i + 5);
  }
  add_to(&total, 1);
  stop();
}

NOINLINE int computed_late(int a, int b, int is_wanted) {
  int x = a * b * a;
  int kept = x;
  x = 5;
  HERE;
  if (is_wanted) {
    sink = kept;
    HERE;
    sink = kept;
  }
  return x;
}

volatile WideInts wide = {1, 2, 3, 4, 5, 6, 7, 8};

NOINLINE void narrow_spills(void) {
  WideInts lanes = wide;
  long a = big, b = big, c = big, d = big, e = big, f = big, g = big, h = big;
  stop();
  sink = lanes[0] + lanes[1];
  two = a, two = b, two = c, two = d, two = e, two = f, two = g, two = h, two = 2;
}

NOINLINE void equal_tails(int n) {
  int code = 0, same = 9;
  if (__builtin_expect(n == 1, 0)) {
    code = 1;
    stop(), stop();
    return;
  }
  sink = 0;
  if (__builtin_expect(n == 2, 0)) {
    code = 2;
    stop(), stop();
    return;
  }
  sink = 1;
}

static inline void inlined(int n) {
  int twice = n * 2;
  sink = twice;
  stop();
  sink = twice;
}

NOINLINE void loops(int n) {
  long sum = 0;
  for (int i = 0; i < n + 2; i++) {
    long square = (long)i * i * one;
    HERE;
    sum += square;
    inlined(i * two);
  }
  sink = sum;
}

int main(void) {
  sink = unread_lanes(one, two);
  sink = unread_half((WideInts){1, 2, 3, 4, 5, 6, 7, 8} * one, (WideInts){9, 8, 7, 6, 5, 4, 3, 2} * two);
  sink = unread_odd_lanes((Ints){1, 2, 3, 4} * one, (Ints){5, 6, 7, 8} * one);
  sink = only_summed((Shorts){1, 2, 3, 4, 5, 6, 7, 8} * (short)one, (Shorts){8, 7, 6, 5, 4, 3, 2, 1} * (short)two);
  splat_constant(one);
  deleted_arithmetic(minus_nine, minus_nine, -big);
  removed_store(two);
  removed_store_before_callee();
  merged_stores(one);
  merged_stores(two);
  removed_store_to_a_field(two);
  fields_that_are_gone(two);
  stores_sunk_from_a_loop(one);
  sink = computed_late(two, minus_nine, one);
  narrow_spills();
  equal_tails(one);
  equal_tails(two);
  loops(two);
}
