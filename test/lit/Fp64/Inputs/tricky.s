  .amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
  .file 0 "/build" "a.hip" md5 0x3b66ae7994f58501540a079261588012
  .file 1 "my src" "b.h"
  .type v_add_f64_twice,@function
v_add_f64_twice: ; v_add_f64
  .loc 1 3 1 prologue_end ; my src/b.h:3:1 @[ a.hip:7:2 ]
  v_add_f64 v[0:1], v[0:1], v[0:1] /* a comment
  v_mul_f64 v[0:1], v[0:1], v[0:1] */
again: v_cvt_f32_f64_e32 v0, v[0:1]
  v_cvt_f32_f64_e64 v0, -v[0:1]
  .loc 0 8 1
  // v_mul_f64 v[0:1], v[0:1], v[0:1]
  s_add_u32 s0, s0, v_mul_f64@rel32@lo+4
  global_atomic_fmin_x2 v[0:1], v[2:3], off
  s_endpgm
  .size v_add_f64_twice, .-v_add_f64_twice

undeclared:
  v_rcp_f64 v[0:1], v[0:1]
  s_endpgm
  s_nop 0

  .amdgpu_metadata
v_fma_f64: 1
  .end_amdgpu_metadata
