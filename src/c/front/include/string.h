#include <strings.h>
void *memset(void *, int, size_t), *memcpy(void *, const void *, size_t),
    *memmove(void *, const void *, size_t);
size_t strlen(const char *), strnlen(const char *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t),
    memcmp(const void *, const void *, size_t);
char *strchr(const char *, int), *strrchr(const char *, int), *strcpy(char *, const char *),
    *strncpy(char *, const char *, size_t), *strcat(char *, const char *), *strdup(const char *);
int strcoll(const char *, const char *);
size_t strspn(const char *, const char *), strcspn(const char *, const char *), strxfrm();
char *strstr(const char *, const char *), *strpbrk(const char *, const char *), *strerror(int);
char *strncat(char *, const char *, size_t), *strndup(const char *, size_t),
    *stpcpy(char *, const char *), *strtok(char *, const char *),
    *strtok_r(char *, const char *, char **), *strsep(char **, const char *);
void *memchr(const void *, int, size_t), *memccpy();
