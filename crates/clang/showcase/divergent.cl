// scale is the same in every lane,
// and stays scalar. The test is not,
// so the store runs with some lanes
// switched off in exec.
kernel void scale_some(
    global uint *out,
    uint count, uint factor) {
  uint id = get_local_id(0);
  uint scale = factor + count;
  if (id < count)
    out[id] = id * scale;
  barrier(0);
}
