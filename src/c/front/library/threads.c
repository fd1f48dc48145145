/* What threads synchronise by, beside mutexes and semaphores. A thread waits by trying again.
   A condition variable has a bit for each waiting thread in its first word, and a bit for each of
   those that have not been signalled in its second. */

int pthread_cond_init(unsigned *const condition, const void *const attributes) {
  condition[0] = condition[1] = 0;
  return 0;
}

/* POSIX lets a wait end without a signal. */
int pthread_cond_wait(unsigned *const condition, void *const mutex) {
  _Bool is_spurious = __wakes_without_signal();
  __VERIFIER_atomic_begin();
  unsigned own = is_spurious ? 0 : ~condition[0] & (condition[0] + 1);
  if (!own && !is_spurious) __unsupported();
  condition[0] |= own;
  condition[1] |= own;
  pthread_mutex_unlock(mutex);
  __VERIFIER_atomic_end();
  while (own) {
    __VERIFIER_atomic_begin();
    if (!(condition[1] & own)) {
      condition[0] &= ~own;
      own = 0;
    }
    __VERIFIER_atomic_end();
  }
  return pthread_mutex_lock(mutex);
}

/* Any one of the waiting threads may be the one. */
int pthread_cond_signal(unsigned *const condition) {
  __VERIFIER_atomic_begin();
  unsigned candidates = condition[1];
  while ((candidates & (candidates - 1)) && __wakes_a_later_thread()) candidates &= candidates - 1;
  condition[1] &= ~(candidates & -candidates);
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_cond_broadcast(unsigned *const condition) {
  condition[1] = 0;
  return 0;
}

int pthread_mutex_trylock(int *const mutex) {
  __VERIFIER_atomic_begin();
  int result = *mutex ? 16 : pthread_mutex_lock(mutex);
  __VERIFIER_atomic_end();
  return result;
}

/* The first word counts the readers, or is -1 for a writer. */
int pthread_rwlock_init(int *const lock, const void *const attributes) {
  *lock = 0;
  return 0;
}

int pthread_rwlock_rdlock(int *const lock) {
  for (_Bool is_held = 0; !is_held;) {
    __VERIFIER_atomic_begin();
    is_held = *lock >= 0;
    if (is_held) *(unsigned *)lock += 1;
    __VERIFIER_atomic_end();
  }
  return 0;
}

int pthread_rwlock_wrlock(int *const lock) {
  for (_Bool is_held = 0; !is_held;) {
    __VERIFIER_atomic_begin();
    is_held = *lock == 0;
    if (is_held) *lock = -1;
    __VERIFIER_atomic_end();
  }
  return 0;
}

int pthread_rwlock_unlock(int *const lock) {
  __VERIFIER_atomic_begin();
  *lock = *lock > 0 ? *lock - 1 : 0;
  __VERIFIER_atomic_end();
  return 0;
}

/* Its words are the number of threads, how many have come, and a bit that flips in each round. */
int pthread_barrier_init(unsigned *const barrier, const void *const attributes, const unsigned count) {
  if (!count) return EINVAL;
  barrier[0] = count;
  barrier[1] = barrier[2] = 0;
  return 0;
}

/* The last thread to come is the one that gets PTHREAD_BARRIER_SERIAL_THREAD, as in glibc. */
int pthread_barrier_wait(unsigned *const barrier) {
  __VERIFIER_atomic_begin();
  unsigned round = barrier[2];
  _Bool is_last = ++barrier[1] == barrier[0];
  if (is_last) {
    barrier[1] = 0;
    barrier[2] = !round;
  }
  __VERIFIER_atomic_end();
  while (!is_last && barrier[2] == round) {}
  return is_last ? -1 : 0;
}
