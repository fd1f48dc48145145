#include <stddef.h>
typedef int pid_t;
typedef long off_t;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
