// No update may be lost between threads.

#include <pthread.h>

int fetch_and_subtract(int *, int);
double float_in_a_loop(double *, double);
void add_to_pair(__int128 *, __int128);

enum { ROUNDS = 100000 };

static int word;
static double real;
static __int128 pair;

static void *work(void *unused) {
    for (int i = 0; i < ROUNDS; i++) {
        fetch_and_subtract(&word, 1);
        float_in_a_loop(&real, 1);
        add_to_pair(&pair, (__int128)1 << 63);
    }
    return unused;
}

int main(void) {
    pthread_t other;
    if (pthread_create(&other, 0, work, 0)) return 1;
    work(0);
    pthread_join(other, 0);
    return !(word == -2 * ROUNDS && real == 2 * ROUNDS && pair == (__int128)ROUNDS << 64);
}
