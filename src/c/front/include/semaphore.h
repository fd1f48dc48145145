#include <stddef.h>
typedef struct { int count; } sem_t;
int sem_init(sem_t *, int, unsigned), sem_wait(sem_t *), sem_post(sem_t *), sem_destroy(sem_t *);
