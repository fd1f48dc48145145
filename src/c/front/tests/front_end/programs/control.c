#include <assert.h>

static int log_of_calls;
static int note(int digit) { return (log_of_calls = log_of_calls * 10 + digit) % 2; }

int is_odd(unsigned n);
int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

/* Each activation needs its own `own`. */
int depth_sum(int n, int *outer) {
  int own = n;
  if (n > 0) depth_sum(n - 1, &own);
  return *outer += own;
}

int next_ticket(void) {
  static int ticket = 40;
  return ++ticket;
}

int classify(int n) {
  int score = 0;
  switch (n) {
  default: score += 100;
  case 1: score += 1; break;
  case 2 ... 4: score += 2;
  case 5: { if (n == 2) break; score += 5; }
  }
  return score;
}

int twice(int n) { return 2 * n; }
int square(int n) { return n * n; }
int (*choose(int which))(int) { return which ? square : &twice; }

int main(void) {
  int value = note(2) && note(3) || note(5) || note(7);
  assert(value == 1 && log_of_calls == 25);
  value ? note(1) : note(9);
  assert(log_of_calls == 251 && sizeof note(4) == 4 && log_of_calls == 251);
  assert(is_even(10) && is_odd(7));
  int total = 0;
  assert(depth_sum(3, &total) == 6);
  assert(next_ticket() == 41 && next_ticket() == 42);
  assert(classify(0) == 101 && classify(1) == 1 && classify(2) == 2 && classify(4) == 7);
  total = 0;
  for (int i = 0; i < 10; i++) {
    switch (i % 3) { case 0: continue; case 1: break; }
    if (i == 8) break;
    total += i;
  }
  assert(total == 19);
  do { total++; continue; } while (total < 5);
  assert(total == 20);
  int rounds = 0;
  goto inside;
  while (rounds < 3) {
    total++;
  inside:
    rounds++;
  }
  assert(total == 22);
  switch (total) { case 22: break; default: }
  { goto last; total = 0; last: }
  int (*table[])(int) = {twice, square};
  for (int i = 0; i < 2; i++) total += table[i](3) + (*choose(i))(1);
  assert(total == 40 && ({ int local = total; local + 2; }) == 42);
  return 0;
}
