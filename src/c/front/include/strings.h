#include <stddef.h>
__computes int strcasecmp(), strncasecmp(), bcmp(), ffs();
