! Dense product of explicit-shape arrays.

#ifndef SIZE
#define SIZE 700
#endif

subroutine multiply(m, n, p, a, b, c)
  implicit none
  integer, intent(in) :: m, n, p
  real(8), intent(in) :: a(m, p), b(p, n)
  real(8), intent(out) :: c(m, n)
  integer :: i, j, k
  do j = 1, n
    do i = 1, m
      c(i, j) = 0
      do k = 1, p
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

program main
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  real(8) :: start
  integer :: m, n, p
  m = at_run_time(SIZE)
  n = m + 3
  p = m + 5
  allocate (a(m, p), b(p, n), c(m, n))
  call fill(a)
  call fill(b)
  call fill(c)
  start = now()
  !dir$ noinline
  call multiply(m, n, p, a, b, c)
  call print_seconds_since(start)
  call print_hash(c)
contains
  include 'harness.inc'
end program
