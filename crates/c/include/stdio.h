#include <stddef.h>
typedef struct __file FILE;
#define stdin ((FILE *)16)
#define stdout ((FILE *)32)
#define stderr ((FILE *)48)
#define EOF (-1)
#define BUFSIZ 8192
int printf(const char *, ...), fprintf(FILE *, const char *, ...), scanf(const char *, ...);
int puts(const char *), putchar(int), getchar(void), fflush(FILE *), fclose(FILE *);
FILE *fopen(const char *, const char *);
__writes int sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...),
    sscanf(const char *, const char *, ...), fscanf(FILE *, const char *, ...);
__writes char *fgets(char *, int, FILE *);
