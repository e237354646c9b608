// Each of 256 threads takes a dot
// product, and hands it to the thread
// opposite.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void dots(
    global int *restrict out,
    global const int16 *restrict a,
    global const int16 *restrict b) {
  local int tile[256];
  uint id = get_local_id(0);
  tile[id] = __builtin_reduce_add(a[id] * b[id]);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = tile[255 - id];
}
