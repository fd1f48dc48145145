// Two threads and one counter
// `count++` is a read and then a write. One schedule lets both threads read before either writes.
// expect: failed

#include <assert.h>
#include <pthread.h>

int count;

void *work(void *unused) {
  count++;
  return 0;
}

int main(void) {
  pthread_t first, second;
  pthread_create(&first, 0, work, 0);
  pthread_create(&second, 0, work, 0);
  pthread_join(first, 0);
  pthread_join(second, 0);
  assert(count == 2); // error: error.reachable
}
