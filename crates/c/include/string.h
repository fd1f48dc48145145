#include <stddef.h>
void *memset(void *, int, size_t), *memcpy(void *, const void *, size_t),
    *memmove(void *, const void *, size_t);
__computes size_t strlen(const char *), strnlen(const char *, size_t);
__computes int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t),
    memcmp(const void *, const void *, size_t);
__computes char *strchr(const char *, int), *strrchr(const char *, int),
    *strstr(const char *, const char *);
__computes void *memchr(const void *, int, size_t);
__writes char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t),
    *strcat(char *, const char *), *strncat(char *, const char *, size_t), *strdup(const char *),
    *strtok(char *, const char *);
