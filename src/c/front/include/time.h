#include <stddef.h>
typedef long time_t, clock_t;
struct timespec { time_t tv_sec; long tv_nsec; };
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };
#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
time_t time(time_t *);
int nanosleep(const struct timespec *, struct timespec *);
__computes clock_t clock(void);
__computes double difftime(time_t, time_t);
__computes char *asctime(), *ctime();
__computes struct tm *gmtime(), *localtime();
__writes time_t mktime();
__writes size_t strftime();
__writes int clock_gettime(), timespec_get();
