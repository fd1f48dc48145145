// A binary search in a table of any length up to 1000.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int table[1000];

int main(void) {
  int n = __VERIFIER_nondet_int(), key = __VERIFIER_nondet_int();
  if (n < 0 || n > 1000)
    return 1;
  int low = 0, high = n;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (table[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  assert(low <= n);
}
