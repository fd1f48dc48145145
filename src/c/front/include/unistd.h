#include <sys/types.h>
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
unsigned sleep(unsigned);
int usleep(unsigned);
void _exit(int);
pid_t fork(void);
__computes pid_t getpid(void), getppid(void);
__writes ssize_t read(), write();
__writes off_t lseek();
__writes int close(), pipe(), dup(), dup2(), isatty(), unlink();
