int largest(const int *a, long n) {
  int best = a[0];
  for (long i = 1; i < n; i++)
    if (a[i] > best)
      best = a[i];
  return best;
}
