// Reordering under a lock
// Every access holds the mutex, so nobody can see the order of the writes inside.
// The question is the partial one: only runs that end count.
// expect: verified
// options: --partial --overflow wrap

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int checking = 10, savings;
int total;

void *transfer(void *amount) {
  pthread_mutex_lock(&mutex);
  savings += (long)amount;
  checking -= (long)amount;
  pthread_mutex_unlock(&mutex);
  return 0;
}

void *audit(void *unused) {
  pthread_mutex_lock(&mutex);
  total = checking + savings;
  pthread_mutex_unlock(&mutex);
  return 0;
}

void run(long amount) {
  pthread_t a, b;
  pthread_create(&a, 0, transfer, (void *)amount);
  pthread_create(&b, 0, audit, 0);
  pthread_join(a, 0);
  pthread_join(b, 0);
}
