! Module arrays and array syntax in a time loop, with a test of convergence.
!
! WEFT-EXPECT: rank_runs >= 20 if mpi
! WEFT-STRESS: none
module grids
  implicit none
  integer, parameter :: n = 37, m = 23
  real(8) :: u(0:n + 1, 0:m + 1), v(0:n + 1, 0:m + 1)
end module

program jacobi
  use grids
  implicit none
  integer :: i, j, step
  real(8) :: change

  u = 0
  u(0, :) = 1
  v = u
  do step = 1, 50
    change = 0
    do j = 1, m
      do i = 1, n
        v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4
        if (abs(v(i, j) - u(i, j)) > change) change = abs(v(i, j) - u(i, j))
      end do
    end do
    u(1:n, 1:m) = v(1:n, 1:m)
    if (change < 0.02d0) exit
  end do
  print '(i0, 3(1x, z16))', step, change, u(2, 2), u(5, m - 1)
  stop 3
end program
