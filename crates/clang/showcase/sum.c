// The address and the load both end
// up inside the add.
int sum(const int *numbers, long n) {
  int total = 0;
  long i = 0;
  do {
    total += numbers[i];
    i++;
  } while (i != n);
  return total;
}
