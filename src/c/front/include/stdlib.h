#include <stddef.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *alloca(size_t);
void free(void *), exit(int), _Exit(int), quick_exit(int), abort(void), srand(unsigned);
int abs(int), rand(void);
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;
__computes div_t div(int, int);
__computes ldiv_t ldiv(long, long);
__computes lldiv_t lldiv(long long, long long);
long labs(long);
long long llabs(long long);
__computes int atoi(const char *);
__computes long atol(const char *);
__computes double atof(const char *);
__writes long strtol(const char *, char **, int);
__writes unsigned long strtoul(const char *, char **, int);
__computes long long atoll(const char *);
__computes char *getenv(const char *);
__writes long long strtoll(const char *, char **, int);
__writes unsigned long long strtoull(const char *, char **, int);
__writes float strtof(const char *, char **);
__writes double strtod(const char *, char **), drand48(void);
__writes long double strtold(const char *, char **);
__writes int system(), rand_r(), posix_memalign(), mblen();
void *aligned_alloc(size_t, size_t), *bsearch(), qsort(), srandom(unsigned);
long random(void);
int atexit(), at_quick_exit();
