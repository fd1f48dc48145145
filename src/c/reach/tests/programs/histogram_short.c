// A mark of 100 needs an eleventh bin.
// expect: failed Memory
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  unsigned bins[10] = {0};
  while (__VERIFIER_nondet_int()) {
    int mark = __VERIFIER_nondet_int();
    if (mark >= 0 && mark <= 100)
      bins[mark / 10]++;
  }
}
