#include <stddef.h>
typedef long time_t, clock_t;
struct timespec { time_t tv_sec; long tv_nsec; };
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };
#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
time_t time(time_t *);
int nanosleep(const struct timespec *, struct timespec *);
clock_t clock(void);
double difftime(time_t, time_t);
char *asctime(), *ctime();
struct tm *gmtime(), *localtime();
time_t mktime();
size_t strftime();
int clock_gettime(), timespec_get();
