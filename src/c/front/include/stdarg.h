typedef __builtin_va_list va_list;
#define va_start(list, last) ((void)0)
#define va_end(list) ((void)0)
#define va_copy(copy, list) ((void)0)
#define va_arg(list, type) __builtin_va_arg(list, type)
