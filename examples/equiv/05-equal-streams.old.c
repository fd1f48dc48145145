// Equal streams
// The private arithmetic changes, but the reads and writes do not. Rule 1 proves it.
// The question is the partial one: only runs that end count.
// expect: verified
// options: --partial --overflow wrap

#include <pthread.h>

int balance;

void *deposit(void *argument) {
  int amount = (long)argument;
  int before = balance;
  if (amount > 0)
    balance = before + amount + amount;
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
