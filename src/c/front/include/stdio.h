#include <stddef.h>
typedef struct __file FILE;
typedef long fpos_t;
#define stdin ((FILE *)16)
#define stdout ((FILE *)32)
#define stderr ((FILE *)48)
#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
int printf(const char *, ...), fprintf(FILE *, const char *, ...), scanf(const char *, ...);
int puts(const char *), fputs(const char *, FILE *), putchar(int), putc(int, FILE *),
    fputc(int, FILE *), fflush(FILE *), getchar(void), getc(FILE *), fgetc(FILE *);
FILE *fopen(const char *, const char *), *freopen(), *tmpfile(void);
void perror(const char *), setbuf();
__writes int sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...),
    sscanf(const char *, const char *, ...), fscanf(FILE *, const char *, ...);
__writes int fclose(), feof(), ferror(), fileno(), fseek(), fgetpos(), fsetpos(), remove(), rename(),
    setvbuf(), ungetc(), vprintf(), vfprintf(), vsprintf(), vsnprintf(), vscanf(), vfscanf(),
    vsscanf();
__writes long ftell();
__writes size_t fread(), fwrite();
__writes char *fgets(char *, int, FILE *), *tmpnam();
__writes void rewind(), clearerr();
