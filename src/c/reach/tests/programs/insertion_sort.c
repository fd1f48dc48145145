// The inner loop stops at the left end of the array.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int data[200];

void sort(int *a, int n) {
  for (int i = 1; i < n; i++) {
    int key = a[i], j = i - 1;
    while (j >= 0 && a[j] > key) {
      a[j + 1] = a[j];
      j--;
    }
    a[j + 1] = key;
  }
}

int main(void) {
  int n = __VERIFIER_nondet_int();
  if (n < 0 || n > 200)
    return 1;
  for (int i = 0; i < n; i++)
    data[i] = __VERIFIER_nondet_int();
  sort(data, n);
}
