/* The steps of snprintf. Each gets the length so far, and gives the new one. Of `out`, they write
   only the first `size - 1` bytes. */

inline size_t __put_byte(char *const out, const size_t size, const size_t at, const char byte) {
  if (size && at < size - 1) out[at] = byte;
  return at + 1;
}

inline size_t __put_padding(char *const out, const size_t size, const size_t at, const char byte,
                            const size_t length, const size_t width) {
  if (!width) return at;
  size_t end = length < width ? at + (width - length) : at;
  for (size_t next = at; size && next < end && next < size - 1; next++) out[next] = byte;
  return end;
}

inline size_t __put_letter(char *const out, const size_t size, size_t at, const char letter,
                           const size_t width, const int flags) {
  if (!(flags & LEFT)) at = __put_padding(out, size, at, ' ', 1, width);
  at = __put_byte(out, size, at, letter);
  return flags & LEFT ? __put_padding(out, size, at, ' ', 1, width) : at;
}

size_t __put_text(char *const out, const size_t size, size_t at, const char *const text,
                  const size_t most, const size_t width, const int flags) {
  if (width && !(flags & LEFT)) at = __put_padding(out, size, at, ' ', strnlen(text, most), width);
  size_t length = 0;
  for (; length < most && text[length]; length++) __put_byte(out, size, at + length, text[length]);
  if (size) __require_apart(out, at + length < size ? at + length : size, text, length);
  at += length;
  return flags & LEFT ? __put_padding(out, size, at, ' ', length, width) : at;
}

/* `sign` is a character or 0, and so is `letter`, the one of the prefix 0x. */
size_t __put_number(char *const out, const size_t size, size_t at, unsigned long long number,
                    const unsigned base, const char sign, const char letter, const size_t precision,
                    const size_t width, const int flags) {
  size_t digits = number || precision;
  const size_t most = base == 10 ? 20 : base == 16 ? 16 : 22;
  for (unsigned long long power = base; digits < most && number >= power; power *= base) digits++;
  size_t length = (digits < precision ? precision : digits) + (sign != 0) + 2 * (letter != 0);
  if (!(flags & (LEFT | ZEROS))) at = __put_padding(out, size, at, ' ', length, width);
  if (sign) at = __put_byte(out, size, at, sign);
  if (letter) at = __put_byte(out, size, __put_byte(out, size, at, '0'), letter);
  if (flags == ZEROS || flags == (ZEROS | CAPITALS)) at = __put_padding(out, size, at, '0', length, width);
  if (precision > 1) at = __put_padding(out, size, at, '0', digits, precision);
  for (size_t left = digits; size && left > 0; left--, number /= base) {
    unsigned digit = number % base;
    __put_byte(out, size, at + left - 1, digit + (digit < 10 ? '0' : flags & CAPITALS ? 'A' - 10 : 'a' - 10));
  }
  at += digits;
  return flags & LEFT ? __put_padding(out, size, at, ' ', length, width) : at;
}

size_t __put_float(char *const out, const size_t size, size_t at, const double number,
                   const int precision, const size_t width, const int flags) {
  const int length = __fixed_point(number, precision, -1);
  if (!(flags & LEFT)) at = __put_padding(out, size, at, ' ', length, width);
  for (int index = 0; size && index < length && at + index < size - 1; index++) {
    char letter = __fixed_point(number, precision, index);
    out[at + index] = letter ? letter : '?';
  }
  at += length;
  return flags & LEFT ? __put_padding(out, size, at, ' ', length, width) : at;
}

/* A conversion that is not computed, such as %g: some characters, none of them zero. */
size_t __put_unknown(char *const out, const size_t size, const size_t at) {
  size_t end = at + __some_count();
  for (size_t next = at; size && next < end && next < size - 1; next++) {
    char byte = __unknown_output();
    out[next] = byte ? byte : '?';
  }
  return end;
}

inline void __end_text(char *const out, const size_t size, const size_t at) {
  if (size) out[at < size - 1 ? at : size - 1] = 0;
}

inline int __some_count(void) { return __unknown_output() & 0x7fffffff; }

/* A format that is not a literal is followed only if it takes numbers, and has enough of them. */
void __require_numbers_only(const char *const format, int count) {
  _Bool is_open = 0;
  for (size_t at = 0; format[at]; at++) {
    char letter = format[at];
    if (letter == '%') is_open = !is_open;
    else if (is_open && (letter == 's' || letter == 'n' || letter == '*')) __unsupported();
    else if (is_open && letter > '9' && letter != 'l' && letter != 'h' && letter != 'z') {
      if (count-- <= 0) __unsupported();
      is_open = 0;
    }
  }
}
