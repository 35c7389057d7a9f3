! Automatic and allocatable arrays are buffers, unless they outlive the loops.

! RUN: %weft-fortran -O2 -g -Rpass=weft -c %s -o /dev/null 2>&1 | FileCheck %s

subroutine chain(n, x, y, kept)
  integer :: n, i
  real(8) :: x(n), y(n), automatic(n), read_later(n), kept
  real(8), allocatable :: allocated(:)
  ! CHECK: f90:[[@LINE+1]]:{{.*}} fused loops, shrank the buffer 'automatic', shrank the buffer '{{[a-z]*}}', ran
  do i = 1, n
    automatic(i) = x(i) * 3
  end do
  allocate(allocated(n))
  do i = 1, n
    allocated(i) = automatic(i) + 1
    read_later(i) = allocated(i) * x(i)
  end do
  do i = 1, n
    y(i) = allocated(i) * read_later(i)
  end do
  kept = read_later(n / 2)
end
