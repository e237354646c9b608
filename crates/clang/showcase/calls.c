long fill(int *buffer, long count);

long twice(long count) {
  int buffer[8];
  long first = fill(buffer, count);
  long second = fill(buffer, first);
  return first + second + buffer[0];
}
