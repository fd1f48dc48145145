#define __STDC__ 1
#define __STDC_VERSION__ 201112L
#define __FILE__ "program.c"
#define __computes __attribute__((computes))
#define __writes __attribute__((writes))
#ifdef __LP64__
#define __SIZEOF_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __LONG_MAX__ 9223372036854775807L
#else
#define __SIZEOF_LONG__ 4
#define __SIZEOF_POINTER__ 4
#define __LONG_MAX__ 2147483647L
#endif
#define __SIZE_TYPE__ unsigned long
#define __CHAR_BIT__ 8
#define __INT_MAX__ 2147483647
