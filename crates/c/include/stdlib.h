#include <stddef.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *alloca(size_t);
void free(void *), exit(int), _Exit(int), quick_exit(int), abort(void), srand(unsigned);
int abs(int), rand(void);
typedef struct { int quot, rem; } div_t;
__computes div_t div(int, int);
long labs(long);
long long llabs(long long);
__computes int atoi(const char *);
__computes long atol(const char *);
__computes double atof(const char *);
__writes long strtol(const char *, char **, int);
__writes unsigned long strtoul(const char *, char **, int);
__writes double strtod(const char *, char **);
