// Each work-item takes one element.
kernel void scale(
    global float *out,
    global const float *in,
    float factor, uint count) {
  uint i = get_global_id(0);
  if (i < count)
    out[i] = in[i] * factor;
}
