/* A comparison gives the difference of the first bytes that differ, as glibc does. */

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

size_t strnlen(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

int strcmp(const char *left, const char *right) {
  size_t at = 0;
  while (left[at] && left[at] == right[at]) at++;
  return (unsigned char)left[at] - (unsigned char)right[at];
}

int strncmp(const char *left, const char *right, size_t most) {
  size_t at = 0;
  while (at < most && left[at] && left[at] == right[at]) at++;
  return at == most ? 0 : (unsigned char)left[at] - (unsigned char)right[at];
}

int memcmp(const void *first, const void *second, size_t size) {
  const unsigned char *left = first, *right = second;
  size_t at = 0;
  while (at < size && left[at] == right[at]) at++;
  return at == size ? 0 : left[at] - right[at];
}

char *strchr(const char *text, int letter) {
  while (*text && *text != (char)letter) text++;
  return *text == (char)letter ? (char *)text : 0;
}

char *strrchr(const char *text, int letter) {
  char *last = 0;
  do {
    if (*text == (char)letter) last = (char *)text;
  } while (*text++);
  return last;
}

char *strcpy(char *target, const char *source) {
  for (size_t at = 0; (target[at] = source[at]); at++) {}
  return target;
}

char *strncpy(char *target, const char *source, size_t size) {
  size_t at = 0;
  for (; at < size && source[at]; at++) target[at] = source[at];
  for (; at < size; at++) target[at] = 0;
  return target;
}

char *strcat(char *target, const char *source) {
  char *end = target;
  while (*end) end++;
  while ((*end++ = *source++)) {}
  return target;
}

char *strdup(const char *text) {
  size_t size = 1;
  while (text[size - 1]) size++;
  return __builtin_memcpy(__builtin_malloc(size), text, size);
}
