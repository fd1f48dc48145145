// Equal streams
// The private arithmetic changes, but the reads and writes do not. Rule 1 proves it.
// The question is the partial one: only runs that end count.
// expect: verified
// options: --partial --overflow wrap

#include <pthread.h>

int balance;

void *deposit(void *argument) {
  int amount = (long)argument;
  if (amount <= 0) return 0;
  int bonus = 2 * amount;
  balance += bonus;
  return 0;
}

void *reset(void *unused) {
  balance = 0;
  return 0;
}

void run(long amount) {
  pthread_t a, b;
  pthread_create(&a, 0, deposit, (void *)amount);
  pthread_create(&b, 0, reset, 0);
  pthread_join(a, 0);
  pthread_join(b, 0);
}
