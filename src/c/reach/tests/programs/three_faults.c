// Each error is found, although an earlier one can end the run.
// expect: failed Assertions Division Shifts
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  unsigned parts = __VERIFIER_nondet_int(), bits = __VERIFIER_nondet_int();
  unsigned share = 100 / parts;
  unsigned mask = 1u << bits;
  assert(share != mask);
}
