// A lost update
// Without the semaphore, two workers can read the same count.
// The question is the partial one: only runs that end count.
// expect: failed
// options: --partial --overflow wrap

#include <pthread.h>
#include <semaphore.h>

static sem_t turn;
int count;

void *worker(void *unused) {
  sem_wait(&turn);
  count++;
  sem_post(&turn);
  return 0;
}

void run(int workers) {
  sem_init(&turn, 0, 1);
  for (int i = 0; i < workers; i++) {
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
  }
}
