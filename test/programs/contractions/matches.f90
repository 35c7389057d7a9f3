! A product's accumulator may be one bit, which takes a byte in memory.
!
! WEFT-STRESS: 0
! WEFT-EXPECT: region_runs >= 1

subroutine match(m, n, k, a, b, c)
  integer :: m, n, k, i, j, a(k, m), b(k, n)
  logical :: c(m, n)
  do j = 1, n
    do i = 1, m
      c(i, j) = any(a(:, i) == b(:, j))
    end do
  end do
end subroutine

program main
  integer, parameter :: n = 200
  integer :: a(n, n), b(n, n), i
  logical :: c(n, n)
  a = reshape([(mod(i * 7, 311), i = 1, n * n)], [n, n])
  b = reshape([(mod(i * 11, 293), i = 1, n * n)], [n, n])
  call match(n - command_argument_count(), n, n, a, b, c)
  print *, count(c), count(c(3, :)), count(c(:, 5))
end program
