// Two indices walk towards each other.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int data[500];

int main(void) {
  int n = __VERIFIER_nondet_int();
  if (n < 0 || n > 500)
    return 1;
  for (int low = 0, high = n - 1; low < high; low++, high--) {
    int spare = data[low];
    data[low] = data[high];
    data[high] = spare;
  }
}
