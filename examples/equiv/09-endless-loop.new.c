// A loop that forgets to move on
// The new version must end whenever the old one does. At a negative cell, it does not.
// expect: failed

int negatives(const int *cells, int count) {
  int found = 0;
  int i = 0;
  while (i < count)
    if (cells[i] < 0) found++;
    else i++;
  return found;
}
