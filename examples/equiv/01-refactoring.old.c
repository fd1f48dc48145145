// A refactoring
// The new version moves a test into a helper. Only the pair that changed needs Z3.
// expect: verified

static int clamp(int value, int most) {
  if (value < 0) return 0;
  if (value > most) return most;
  return value;
}

int brightness(int red, int green) {
  return clamp(red, 255) + 2 * clamp(green, 255);
}
