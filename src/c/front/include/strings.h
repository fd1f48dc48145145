#include <stddef.h>
int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
int bcmp(const void *, const void *, size_t), ffs(int);
void bzero(void *, size_t);
