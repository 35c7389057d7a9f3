! The strides of rows and of planes are two unrelated inputs here. The plan must
! be that for the same stencil in C, which keeps the planes outermost.
!
! RUN: %weft-fortran -O2 %avx2 -Rpass=weft -S -emit-llvm -o /dev/null %s 2>&1 \
! RUN:   | FileCheck %s

subroutine smooth(u, v)
  real :: u(0:, 0:, 0:), v(0:, 0:, 0:)
  integer :: i, j, k
  ! CHECK: :[[@LINE+1]]:3: remark: loop nest optimised: ran loop 'k' and the next on threads, vectorised loop 'i'
  do k = 1, ubound(u, 3) - 1
    do j = 1, ubound(u, 2) - 1
      do i = 1, ubound(u, 1) - 1
        v(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) &
                     + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1)
      end do
    end do
  end do
end subroutine

! flang tests the strides for the first nest only. The second still counts on
! contiguous columns.
subroutine sections(n, u, v)
  real :: u(:, :), v(:, :)
  integer :: n, i, j
  do j = 1, n
    do i = 1, n
      v(i, j) = 2 * u(i, j)
    end do
  end do
  call flush(6)
  ! CHECK: :[[@LINE+1]]:3: remark: loop nest optimised: {{.*}}vectorised the loop at depth 2
  v(2:n, 2:n) = u(1:n - 1, 2:n) + u(2:n, 1:n - 1)
end subroutine
