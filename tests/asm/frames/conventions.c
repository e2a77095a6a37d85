#include <pthread.h>

void base_pointer_in_cleanup(long bytes, int *out);

static void *unwind(void *out) {
    base_pointer_in_cleanup(100, out);
    return 0;
}

int main(void) {
    int found = 0;
    pthread_t thread;
    if (pthread_create(&thread, 0, unwind, &found) || pthread_join(thread, 0))
        return 2;
    return found != 7;
}
