typedef unsigned long size_t;
typedef struct __file FILE;
enum { EOF = -1, ENOMEM = 12, EINVAL = 22, ERANGE = 34 };

/* The standard input. Once it has ended, it stays so. */
static _Bool __input_ended;
/* A byte that was looked at or put back, and is the next to be read. */
static _Bool __is_waiting;
static unsigned char __waiting;
/* What is known of the next byte, while none is waiting. */
enum { ANY_BYTE, NO_BLANK, NO_DIGIT, NO_PART_OF_NUMBER };
static unsigned char __expected;

/* The length of the last line or word that was read. It is only a hint for the provers. */
static size_t __last_length = -1;

/* How printf pads a number. */
enum { LEFT = 1, ZEROS = 2, CAPITALS = 4 };

static char *__token_rest;
static _Bool __has_drawn, __is_reseeded, __is_repeating;
static unsigned __seed = 1;
static int __first_drawn;
