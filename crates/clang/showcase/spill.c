// A call may change every vector
// register, and x is needed after it.
// Try int for float.
float other(float);

float across(float x) {
  float y = other(x);
  return x / y;
}
