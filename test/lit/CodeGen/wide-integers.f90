! LLVM 22 loses a mask of the vectorised form of these two loops, once fused.
!
! REQUIRES: x86_64
! RUN: %weft-fortran -O3 -march=znver4 -S -emit-llvm -Rpass=weft %s -o %t.ll 2>&1 | grep fused
! RUN: llc -O2 -verify-machineinstrs %t.ll -o /dev/null

subroutine shift(a, b, c, k, n, m)
  integer(16) :: a(n, m), b(n, m), c(n, m)
  integer :: k(n, m)
  c = ishft(a, k - 3)
  b = ishftc(a, k - 3)
end subroutine
