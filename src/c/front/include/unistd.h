#include <sys/types.h>
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
unsigned sleep(unsigned);
int usleep(unsigned);
void _exit(int);
pid_t fork(void);
pid_t getpid(void), getppid(void);
ssize_t read(), write();
off_t lseek();
int close(), pipe(), dup(), dup2(), isatty(), unlink();
