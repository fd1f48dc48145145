/* The standard input is chosen piece by piece, as the program reads it: a byte, or a whole number.
   The variables of prelude.c keep the pieces such that one text has them all. A comparison of two
   programs needs no such record, since there each read is an event that both must have. */

inline _Bool __is_digit(const int byte) { return byte >= '0' && byte <= '9'; }

inline _Bool __may_be_in_number(const int byte) {
  return __is_digit(byte) || ((byte | 32) >= 'a' && (byte | 32) <= 'z') || byte == '.' || byte == '(';
}

inline int getchar(void) {
  if (__is_comparison()) return __choose_byte();
  if (__is_waiting) {
    __is_waiting = 0;
    return __waiting;
  }
  if (__input_ended) return EOF;
  int byte = __choose_byte();
  if (__expected == NO_BLANK) __VERIFIER_assume(!__is_space(byte));
  if (__expected == NO_DIGIT) __VERIFIER_assume(!__is_digit(byte));
  if (__expected == NO_PART_OF_NUMBER && __may_be_in_number(byte)) __doubt();
  __expected = ANY_BYTE;
  if (byte == EOF) __input_ended = 1;
  return byte;
}

inline void __put_back(const int byte) {
  if (__is_comparison()) return __observe(byte);
  if (byte == EOF) return;
  __is_waiting = 1;
  __waiting = byte;
}

inline void __skip_blanks(void) {
  if (__is_comparison()) return __observe();
  if (__is_waiting && !__is_space(__waiting)) return;
  __is_waiting = 0;
  __expected = NO_BLANK;
}

/* Afterwards a byte is waiting only if no number starts with it. */
inline void __before_number(const _Bool is_decimal) {
  if (!__is_waiting) return;
  _Bool is_start = __waiting == '+' || __waiting == '-' ||
                   (is_decimal ? __is_digit(__waiting) : __may_be_in_number(__waiting));
  if (is_start) __doubt();
  if (is_start || __is_space(__waiting)) __is_waiting = 0;
}

inline void __after_number(const _Bool is_decimal) {
  if (!__is_comparison()) __expected = is_decimal ? NO_DIGIT : NO_PART_OF_NUMBER;
}

inline _Bool __has_waiting_byte(void) { return __is_waiting; }

inline _Bool __has_input_ended(void) { return __input_ended; }

inline void __after_no_number(const _Bool is_decimal, const _Bool has_ended) {
  __after_number(is_decimal);
  if (!__is_comparison()) __input_ended = has_ended;
}

/* Each step of scanf gives 1 if it matches, 0 if it does not, and EOF at the end of the input. */
inline int __scan_literal(const int wanted) {
  int byte = getchar();
  if (byte == wanted) return 1;
  __put_back(byte);
  return byte == EOF ? EOF : 0;
}

inline int __scan_letters(char *const target, const _Bool is_stored, const size_t width) {
  int byte = getchar();
  if (byte == EOF) return EOF;
  if (is_stored) *target = byte;
  if (width > 1)
    for (size_t at = 1; at < width && (byte = getchar()) != EOF; at++)
      if (is_stored) target[at] = byte;
  return 1;
}

inline int __scan_word(char *const target, const _Bool is_stored, const size_t width, const int set) {
  size_t length = 0;
  for (; length < width; length++) {
    int byte = getchar();
    if (byte == EOF && !length) return EOF;
    if (byte == EOF || !__is_in_set(byte, set)) {
      __put_back(byte);
      break;
    }
    if (is_stored) target[length] = byte;
  }
  if (is_stored && length) __end_string(target, length);
  return length > 0;
}

/* The same steps for sscanf, which move a cursor along a string. */

inline void __text_blanks(const char **const cursor) {
  while (__is_space(**cursor)) ++*cursor;
}

inline int __text_literal(const char **const cursor, const int wanted) {
  if (!**cursor) return EOF;
  if (**cursor != (char)wanted) return 0;
  ++*cursor;
  return 1;
}

inline int __text_letters(const char **const cursor, char *const target, const _Bool is_stored,
                          const size_t width) {
  size_t length = strnlen(*cursor, width);
  if (is_stored) memmove(target, *cursor, length);
  *cursor += length;
  return length ? 1 : EOF;
}

inline int __text_word(const char **const cursor, char *const target, const _Bool is_stored,
                       const size_t width, const int set) {
  const char *text = *cursor;
  if (!*text) return EOF;
  size_t length = 0;
  for (; length < width && text[length] && __is_in_set((unsigned char)text[length], set); length++)
    if (is_stored) target[length] = text[length];
  if (is_stored && length) target[length] = 0;
  *cursor += length;
  return length > 0;
}

inline int __text_number(const char **const cursor, unsigned long long *const number, const size_t width,
                         const int base, const unsigned long long most, const _Bool is_signed) {
  const char *text = *cursor;
  if (!*text) return EOF;
  char *end;
  *number = __parse(text, width, &end, base, most, is_signed);
  if (base != 10 && base != 8 && end != text && (*end | 32) == 'x') __unsupported();
  *cursor = end;
  return end != text;
}

/* Of any other stream nothing is known but whether it is open. */

inline FILE *fopen(const char *const name, const char *const mode) {
  __require_string(name);
  __require_string(mode);
  return __open_stream();
}

inline int fclose(FILE *const stream) {
  __require_stream(stream);
  if (__is_standard_input(stream)) __unsupported();
  if (!__is_standard_stream(stream)) free(stream);
  return __some_count() ? 0 : EOF;
}

inline int fseek(FILE *const stream, const long offset, const int origin) {
  __require_stream(stream);
  if (__is_standard_input(stream)) __unsupported();
  return __some_count() ? 0 : -1;
}

inline void rewind(FILE *const stream) { fseek(stream, 0, 0); }

inline void clearerr(FILE *const stream) { fseek(stream, 0, 1); }

inline int setvbuf(FILE *const stream, char *const buffer, const int mode, const size_t size) {
  __require_stream(stream);
  if (buffer) __unsupported();
  return 0;
}

inline void setbuf(FILE *const stream, char *const buffer) { setvbuf(stream, buffer, 0, 0); }

inline int fgetc(FILE *const stream) {
  if (__is_standard_input(stream)) return getchar();
  __require_stream(stream);
  return __byte_of_file(stream);
}

inline int getc(FILE *const stream) { return fgetc(stream); }

inline int _IO_getc(FILE *const stream) { return fgetc(stream); }

inline int ungetc(const int byte, FILE *const stream) {
  if (!__is_standard_input(stream) || __is_waiting || (__input_ended && byte != EOF)) __unsupported();
  __put_back(byte);
  return byte == EOF ? EOF : byte & 255;
}

/* To find the end of a number or of white space, scanf has looked at the next byte. */
inline int feof(FILE *const stream) {
  if (!__is_standard_input(stream)) {
    __require_stream(stream);
    return __byte_of_file(stream) == EOF;
  }
  if (__expected != ANY_BYTE && !__is_waiting) __put_back(getchar());
  return __input_ended && !__is_waiting;
}

char *fgets(char *const line, const int size, FILE *const stream) {
  if (size <= 0) return 0;
  int length = 0;
  while (length < size - 1) {
    int byte = fgetc(stream);
    if (byte == EOF && !length) return 0;
    if (byte == EOF) break;
    line[length++] = byte;
    if (byte == '\n') break;
  }
  __end_string(line, length);
  return line;
}

char *gets(char *const line) {
  size_t length = 0;
  int byte;
  while ((byte = getchar()) != EOF && byte != '\n') line[length++] = byte;
  if (byte == EOF && !length) return 0;
  __end_string(line, length);
  return line;
}

size_t fread(char *const items, const size_t size, const size_t count, FILE *const stream) {
  size_t length = 0;
  for (int byte; length < size * count && (byte = fgetc(stream)) != EOF; length++) items[length] = byte;
  return size ? length / size : 0;
}

long getline(char **const line, size_t *const size, FILE *const stream) {
  size_t length = 0;
  int byte = 0;
  while (byte != '\n' && byte != EOF) {
    if (!*line || *size < length + 2) {
      size_t wanted = *line && *size ? 2 * *size : 120;
      char *larger = realloc(*line, wanted);
      if (!larger) return -1;
      *line = larger;
      *size = wanted;
    }
    byte = fgetc(stream);
    if (byte != EOF) (*line)[length++] = byte;
  }
  if (!length) return -1;
  (*line)[length] = 0;
  return length;
}
