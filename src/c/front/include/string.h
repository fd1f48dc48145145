#include <strings.h>
void *memset(void *, int, size_t), *memcpy(void *, const void *, size_t),
    *memmove(void *, const void *, size_t);
size_t strlen(const char *), strnlen(const char *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t),
    memcmp(const void *, const void *, size_t);
char *strchr(const char *, int), *strrchr(const char *, int), *strcpy(char *, const char *),
    *strncpy(char *, const char *, size_t), *strcat(char *, const char *), *strdup(const char *);
__computes int strcoll();
__computes size_t strspn(), strcspn();
__computes char *strstr(), *strpbrk(), *strerror();
__computes void *memchr();
__writes size_t strxfrm();
__writes char *strncat(), *strndup(), *stpcpy(), *strtok(), *strtok_r(), *strsep();
__writes void *memccpy();
