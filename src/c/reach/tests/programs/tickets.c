// Tickets that are sold leave the stock.
// expect: verified
// refinement over predicates, without overflow
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int stock = __VERIFIER_nondet_int();
  int left = stock, income = 0;
  while (left > 0 && __VERIFIER_nondet_int()) {
    left--;
    income += 3;
  }
  assert(income == 3 * (stock - left));
}
