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
int printf(const char *, ...), fprintf(FILE *, const char *, ...), sprintf(char *, const char *, ...),
    snprintf(char *, size_t, const char *, ...);
int scanf(const char *, ...), fscanf(FILE *, const char *, ...),
    sscanf(const char *, const char *, ...);
int puts(const char *), fputs(const char *, FILE *), putchar(int), putc(int, FILE *),
    fputc(int, FILE *), fflush(FILE *);
int getchar(void), getc(FILE *), fgetc(FILE *), ungetc(int, FILE *), feof(FILE *), fclose(FILE *);
char *fgets(char *, int, FILE *), *tmpnam();
ssize_t getline(char **, size_t *, FILE *);
FILE *fopen(const char *, const char *), *freopen(), *tmpfile(void);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);
void perror(const char *), setbuf(FILE *, char *), rewind(), clearerr();
int setvbuf(FILE *, char *, int, size_t), ferror(), fileno(), fseek(), fgetpos(), fsetpos(), remove(),
    rename(), vprintf(), vfprintf(), vsprintf(), vsnprintf(), vscanf(), vfscanf(), vsscanf();
long ftell();
