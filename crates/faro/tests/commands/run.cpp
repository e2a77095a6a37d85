// Uses all that a C++ program needs of its loader, and prints the order in which it happens.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <pthread.h>
#include <stdexcept>
#include <thread>
#include <unistd.h>
#include <vector>

struct Loud {
  const char *name;
  Loud(const char *name) : name(name) { printf("made %s\n", name); }
  ~Loud() { printf("destroyed %s\n", name); }
};

Loud plain("plain");
__attribute__((init_priority(200))) Loud early("early");
inline Loud shared("inline");
thread_local Loud per_thread("thread-local");
thread_local int visits = 100;
__attribute__((constructor(150))) static void first(int count, char **) { printf("first of %d\n", count); }
__attribute__((destructor(150))) static void last() { puts("last"); }
__attribute__((target_clones("default", "avx2"))) int cloned(int x) { return x + 1; }

struct Own : std::runtime_error {
  using runtime_error::runtime_error;
};

int main(int count, char **words) {
  static Loud local("static");
  atexit([] { printf("handler after %d\n", visits); });
  pthread_atfork(nullptr, [] { puts("forked"); }, nullptr);
  fflush(stdout);
  if (fork() == 0) _exit(0);

  std::once_flag once;
  pthread_key_t key;
  pthread_key_create(&key, [](void *) { printf("key after %d\n", visits); });
  for (int round = 0; round < 3; round++)
    std::thread([&] {
      pthread_setspecific(key, &key);
      std::call_once(once, [] { puts("once"); });
      printf("%s %d\n", per_thread.name, ++visits);
    }).join();

  try {
    Loud unwound("unwound");
    (void)std::vector<int>(1).at(count);
  } catch (const std::out_of_range &error) {
    printf("caught %.6s\n", error.what());
  }
  try {
    int numbers[] = {2, 1};
    qsort(numbers, 2, sizeof(int), [](const void *, const void *) -> int { throw Own("through qsort"); });
  } catch (const std::exception &error) {
    printf("caught %s %d\n", error.what(), dynamic_cast<const Own *>(&error) != nullptr);
  }
  printf("%s %d\n", per_thread.name, cloned(visits));
  if (strcmp(words[1], "exit") == 0) exit(0);
}
