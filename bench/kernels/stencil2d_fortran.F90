! A five-point smoother on explicit-shape arrays with a halo.

#ifndef SIZE
#define SIZE 1500
#endif
#ifndef STEPS
#define STEPS 100
#endif

subroutine smooth(steps, m, n, grid, next)
  implicit none
  integer, intent(in) :: steps, m, n
  real(8), intent(inout) :: grid(0:m + 1, 0:n + 1)
  real(8), intent(out) :: next(m, n)
  integer :: step, i, j
  do step = 1, steps
    do j = 1, n
      do i = 1, m
        ! Powers of two scale exactly, so fusing changes no bits.
        next(i, j) = 0.5d0 * grid(i, j) + 0.125d0 * &
          (grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1))
      end do
    end do
    do j = 1, n
      do i = 1, m
        grid(i, j) = next(i, j)
      end do
    end do
  end do
end subroutine

program main
  implicit none
  real(8), allocatable :: grid(:, :), next(:, :)
  real(8) :: start
  integer :: steps, m, n
  steps = at_run_time(STEPS)
  m = at_run_time(SIZE)
  n = m + 3
  allocate (grid(0:m + 1, 0:n + 1), next(m, n))
  call fill(grid)
  call fill(next)
  start = now()
  !dir$ noinline
  call smooth(steps, m, n, grid, next)
  call print_seconds_since(start)
  call print_hash(grid)
contains
  include 'harness.inc'
end program
