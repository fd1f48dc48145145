// A loop without its multiplication
// The loops do different things in each round. An inferred invariant relates them.
// Signed numbers wrap around here.
// expect: verified
// options: --overflow wrap

int total_cost(int items, int fee) {
  int total = 0;
  int price = fee;
  for (int left = items; left > 0; left--) {
    total += price;
    price += 3;
  }
  return total;
}
