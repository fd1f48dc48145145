// Two writes change places
// Alone, `send` does the same either way. But `receive` can look between the writes.
// The question is the partial one: only runs that end count.
// expect: failed
// options: --partial --overflow wrap

#include <pthread.h>

static int data, ready;
int received = -1;

void *send(void *message) {
  data = (long)message;
  ready = 1;
  return 0;
}

void *receive(void *unused) {
  if (ready) received = data;
  return 0;
}

void run(long message) {
  pthread_t a, b;
  pthread_create(&a, 0, send, (void *)message);
  pthread_create(&b, 0, receive, 0);
  pthread_join(a, 0);
  pthread_join(b, 0);
}
