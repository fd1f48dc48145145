// A value that nobody writes
// The new check changes the stream only if `level` is above 3. Rule 2 sees that it never is.
// The question is the partial one: only runs that end count.
// expect: verified
// options: --partial --overflow wrap

#include <pthread.h>

static int level;
int shown;

void *sensor(void *reading) {
  level = (long)reading & 3;
  return 0;
}

void *display(void *unused) {
  int seen = level;
  shown = seen;
  return 0;
}

void run(long reading) {
  pthread_t a, b;
  pthread_create(&a, 0, sensor, (void *)reading);
  pthread_create(&b, 0, display, 0);
  pthread_join(a, 0);
  pthread_join(b, 0);
}
