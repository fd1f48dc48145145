typedef unsigned long size_t;
typedef long ptrdiff_t, ssize_t;
#define NULL ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)
typedef int wchar_t;
typedef struct { long long integer; long double real; } max_align_t;
