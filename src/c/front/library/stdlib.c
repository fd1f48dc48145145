inline void *calloc(const size_t count, const size_t each) {
  if (each && count > (size_t)-1 / each) return 0;
  void *block = malloc(count * each);
  if (block) memset(block, 0, count * each);
  return block;
}

/* The block always moves, since a program may not rely on its staying. A size of 0 frees it. */
inline void *realloc(void *const old, const size_t size) {
  if (!old) return malloc(size);
  size_t kept = __size_of_block(old);
  void *block = 0;
  if (size) {
    block = malloc(size);
    if (!block) return 0;
    memmove(block, old, kept < size ? kept : size);
  }
  free(old);
  return block;
}

inline int posix_memalign(void **const place, const size_t alignment, const size_t size) {
  if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
  void *block = malloc(size);
  if (!block) return ENOMEM;
  *place = block;
  return 0;
}

inline int abs(const int number) { return number < 0 ? -number : number; }

inline long labs(const long number) { return number < 0 ? -number : number; }

inline long long llabs(const long long number) { return number < 0 ? -number : number; }

/* After a second seed only the first number is known, and only if the seed is the same again. */
inline int rand(void) {
  if (__is_comparison()) return __draw();
  if (__is_repeating) {
    __is_repeating = 0;
    return __first_drawn;
  }
  if (__is_reseeded) return __draw_again();
  int number = __draw();
  __first_drawn = __has_drawn ? __first_drawn : number;
  __has_drawn = 1;
  return number;
}

inline long random(void) { return rand(); }

inline void srand(const unsigned seed) {
  if (__is_comparison()) return __observe(seed);
  if (!__has_drawn) {
    __seed = seed;
    return;
  }
  __is_reseeded = 1;
  __is_repeating = seed == __seed;
}

inline void srandom(const unsigned seed) { srand(seed); }

/* An insertion sort. Like glibc's merge sort, it keeps equal elements in their order. */
void qsort(char *const items, const size_t count, const size_t size,
           int (*const compare)(const void *, const void *)) {
  if (count < 2 || !size) return;
  __require_readable(items, count * size);
  char held[size];
  for (size_t next = 1; next < count; next++)
    for (size_t at = next; at > 0 && compare(items + (at - 1) * size, items + at * size) > 0; at--) {
      memmove(held, items + at * size, size);
      memmove(items + at * size, items + (at - 1) * size, size);
      memmove(items + (at - 1) * size, held, size);
    }
}

void *bsearch(const void *const key, const char *const items, const size_t count, const size_t size,
              int (*const compare)(const void *, const void *)) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    int order = compare(key, items + middle * size);
    if (order == 0) return (void *)(items + middle * size);
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return 0;
}

/* 36 or more for what is no digit. */
inline unsigned __digit(const unsigned char letter) {
  return letter >= '0' && letter <= '9' ? letter - 48u
         : (letter | 32) >= 'a' && (letter | 32) <= 'z' ? (letter | 32) - 87u : 36;
}

/* Reads at most `width` characters as strtol does, for a type whose greatest value is `most`. */
unsigned long long __parse(const char *const text, const size_t width, char **const end,
                           const int given_base, const unsigned long long most, const _Bool is_signed) {
  size_t at = 0;
  while (__is_space(text[at])) at++;
  _Bool is_negative = text[at] == '-';
  if (is_negative || text[at] == '+') at++;
  _Bool is_hexadecimal = (given_base == 0 || given_base == 16) && text[at] == '0' && at + 2 < width &&
                         (text[at + 1] | 32) == 'x' && __digit(text[at + 2]) < 16;
  const unsigned base = given_base ? given_base : is_hexadecimal ? 16 : text[at] == '0' ? 8 : 10;
  if (is_hexadecimal) at += 2;
  unsigned long long limit = most + (is_signed && is_negative), number = 0;
  size_t first = at;
  _Bool is_too_large = 0;
  for (; at < width && __digit(text[at]) < base; at++) {
    unsigned digit = __digit(text[at]);
    if (number > (most + is_signed) / base || number * base > limit - digit) is_too_large = 1;
    else number = number * base + digit;
  }
  if (end) *end = (char *)text + (at == first ? 0 : at);
  if (!is_too_large) return is_negative ? -number : number;
  __set_errno(ERANGE);
  return limit;
}

inline unsigned long long __convert(const char *const text, char **const end, const int base,
                                    const unsigned long long most, const _Bool is_signed) {
  if (base < 0 || base == 1 || base > 36) {
    __set_errno(EINVAL);
    return 0;
  }
  return __parse(text, -1, end, base, most, is_signed);
}

inline long strtol(const char *const text, char **const end, const int base) {
  return __convert(text, end, base, -1ul / 2, 1);
}

inline unsigned long strtoul(const char *const text, char **const end, const int base) {
  return __convert(text, end, base, -1ul, 0);
}

inline long long strtoll(const char *const text, char **const end, const int base) {
  return __convert(text, end, base, -1ull / 2, 1);
}

inline unsigned long long strtoull(const char *const text, char **const end, const int base) {
  return __convert(text, end, base, -1ull, 0);
}

inline int atoi(const char *const text) { return strtol(text, 0, 10); }

inline long atol(const char *const text) { return strtol(text, 0, 10); }

inline long long atoll(const char *const text) { return strtoll(text, 0, 10); }

/* Up to 15 digits and a power of ten are exact as doubles, so their quotient is rounded rightly.
   Any other spelling is approximated. */
double strtod(const char *const text, char **const end) {
  size_t at = 0, digits = 0;
  while (__is_space(text[at])) at++;
  _Bool is_negative = text[at] == '-', has_point = 0;
  if (is_negative || text[at] == '+') at++;
  unsigned long long number = 0, divisor = 1;
  for (; digits <= 15 && (__is_digit(text[at]) || (text[at] == '.' && !has_point)); at++) {
    if (has_point) divisor *= 10;
    if (text[at] == '.') has_point = 1;
    else number = 10 * number + (text[at] - '0'), digits++;
  }
  char next = text[at] | 32;
  if (digits > 15 || (digits ? next == 'e' || next == 'x' : next == 'i' || next == 'n')) {
    size_t length = strlen(text), used = __some_count();
    if (end) *end = (char *)text + (used < length ? used : length);
    return __approximate_strtod();
  }
  if (end) *end = (char *)text + (digits ? at : 0);
  return (is_negative && digits ? -1.0 : 1.0) * number / divisor;
}

inline double atof(const char *const text) { return strtod(text, 0); }
