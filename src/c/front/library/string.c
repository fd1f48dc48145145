/* A comparison gives the difference of the first bytes that differ, as glibc does. */

/* A string that was just read is known to end, so no proof needs to look at each of its bytes. */
inline _Bool __is_known_to_end(const char *const text) {
  return __last_length < __room_at(text) && !text[__last_length];
}

inline void __end_string(char *const text, const size_t length) {
  text[length] = 0;
  if (!__is_comparison()) __last_length = length;
}

inline void __read_string(const char *const text) {
  if (!__is_known_to_end(text)) __length(text);
}

inline size_t strlen(const char *const text) {
  if (__is_known_to_end(text)) return strnlen(text, __last_length);
  return __length(text);
}

size_t __length(const char *const text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

size_t strnlen(const char *const text, const size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

int strcmp(const char *const left, const char *const right) {
  size_t at = 0;
  while (left[at] && left[at] == right[at]) at++;
  return (unsigned char)left[at] - (unsigned char)right[at];
}

inline int strcoll(const char *const left, const char *const right) { return strcmp(left, right); }

int strncmp(const char *const left, const char *const right, const size_t most) {
  size_t at = 0;
  while (at < most && left[at] && left[at] == right[at]) at++;
  return at == most ? 0 : (unsigned char)left[at] - (unsigned char)right[at];
}

int strncasecmp(const unsigned char *const left, const unsigned char *const right, const size_t most) {
  size_t at = 0;
  while (at < most && left[at] && tolower(left[at]) == tolower(right[at])) at++;
  return at == most ? 0 : tolower(left[at]) - tolower(right[at]);
}

inline int strcasecmp(const char *const left, const char *const right) {
  return strncasecmp(left, right, -1);
}

int memcmp(const unsigned char *const left, const unsigned char *const right, const size_t size) {
  __require_readable(left, size);
  __require_readable(right, size);
  size_t at = 0;
  while (at < size && left[at] == right[at]) at++;
  return at == size ? 0 : left[at] - right[at];
}

inline int bcmp(const void *const left, const void *const right, const size_t size) {
  return memcmp(left, right, size);
}

void *memchr(const unsigned char *const bytes, const int byte, const size_t size) {
  for (size_t at = 0; at < size; at++)
    if (bytes[at] == (unsigned char)byte) return (void *)(bytes + at);
  return 0;
}

char *strchr(const char *const text, const int letter) {
  size_t at = 0;
  while (text[at] && text[at] != (char)letter) at++;
  return text[at] == (char)letter ? (char *)text + at : 0;
}

char *strrchr(const char *const text, const int letter) {
  char *last = 0;
  size_t at = 0;
  do {
    if (text[at] == (char)letter) last = (char *)text + at;
  } while (text[at++]);
  return last;
}

char *strstr(const char *const text, const char *const part) {
  for (size_t start = 0;; start++) {
    size_t at = 0;
    while (part[at] && text[start + at] == part[at]) at++;
    if (!part[at]) return (char *)text + start;
    if (!text[start + at]) return 0;
  }
}

size_t strspn(const char *const text, const char *const allowed) {
  size_t length = 0;
  while (text[length] && strchr(allowed, text[length])) length++;
  return length;
}

size_t strcspn(const char *const text, const char *const stops) {
  size_t length = 0;
  while (!strchr(stops, text[length])) length++;
  return length;
}

inline char *strpbrk(const char *const text, const char *const stops) {
  const char *found = text + strcspn(text, stops);
  return *found ? (char *)found : 0;
}

char *strtok_r(char *text, const char *const delimiters, char **const rest) {
  if (!text) text = *rest;
  text += strspn(text, delimiters);
  char *end = text + strcspn(text, delimiters);
  *rest = *end ? end + 1 : end;
  if (end == text) return 0;
  if (*end) *end = 0;
  return text;
}

inline char *strtok(char *const text, const char *const delimiters) {
  char *rest = __token_rest;
  char *token = strtok_r(text, delimiters, &rest);
  __token_rest = rest;
  return token;
}

char *strsep(char **const rest, const char *const delimiters) {
  char *text = *rest;
  if (!text) return 0;
  char *end = strpbrk(text, delimiters);
  if (end) *end++ = 0;
  *rest = end;
  return text;
}

char *stpcpy(char *const target, const char *const source) {
  size_t at = 0;
  for (; (target[at] = source[at]); at++) {}
  __require_apart(target, at + 1, source, at + 1);
  return target + at;
}

inline char *strcpy(char *const target, const char *const source) {
  stpcpy(target, source);
  return target;
}

char *strncpy(char *const target, const char *const source, const size_t size) {
  size_t at = 0;
  for (; at < size && source[at]; at++) target[at] = source[at];
  __require_apart(target, at, source, at);
  for (; at < size; at++) target[at] = 0;
  return target;
}

inline char *strcat(char *const target, const char *const source) {
  stpcpy(target + strlen(target), source);
  return target;
}

char *strncat(char *const target, const char *const source, const size_t most) {
  size_t start = strlen(target), at = 0;
  for (; at < most && source[at]; at++) target[start + at] = source[at];
  target[start + at] = 0;
  __require_apart(target, start + at + 1, source, at);
  return target;
}

char *strndup(const char *const text, const size_t most) {
  size_t length = strnlen(text, most);
  char *copy = malloc(length + 1);
  if (!copy) return 0;
  memmove(copy, text, length);
  copy[length] = 0;
  return copy;
}

char *strdup(const char *const text) {
  size_t size = strlen(text) + 1;
  char *copy = malloc(size);
  if (copy) memmove(copy, text, size);
  return copy;
}

inline void bzero(void *const bytes, const size_t size) { memset(bytes, 0, size); }
