! Sparse products with explicit shapes, assumed shapes and a derived type.
!
! WEFT-EXPECT: device_runs == 3 if emulator
! WEFT-STRESS: none

module products
  implicit none
  type matrix
    integer :: rows
    integer, allocatable :: start(:), column(:)
    real(8), allocatable :: value(:)
  end type
contains
  subroutine explicit(n, start, column, value, x, y)
    integer, intent(in) :: n, start(n + 1), column(*)
    real(8), intent(in) :: value(*), x(n)
    real(8), intent(out) :: y(n)
    integer :: i, k
    do i = 1, n
      y(i) = 0
      do k = start(i), start(i + 1) - 1
        y(i) = y(i) + value(k) * x(column(k))
      end do
    end do
  end subroutine

  subroutine assumed(start, column, value, x, y)
    integer, intent(in) :: start(:), column(:)
    real(8), intent(in) :: value(:), x(:)
    real(8), intent(out) :: y(:)
    real(8) :: total
    integer :: i, k
    do i = 1, size(y)
      total = 0
      do k = start(i), start(i + 1) - 1
        total = total + value(k) * x(column(k))
      end do
      y(i) = total
    end do
  end subroutine

  subroutine derived(a, x, y)
    type(matrix), intent(in) :: a
    real(8), intent(in) :: x(a%rows)
    real(8), intent(inout) :: y(a%rows)
    integer :: i, k
    do i = 1, a%rows
      do k = a%start(i), a%start(i + 1) - 1
        y(i) = y(i) - a%value(k) * x(a%column(k))
      end do
    end do
  end subroutine
end module

program sparse
  use products
  implicit none
  integer, parameter :: n = 300
  type(matrix) :: a
  real(8) :: x(n), y(n)
  integer :: i

  a%rows = n
  allocate(a%start(n + 1), a%column(4 * n), a%value(4 * n))
  a%start(1) = 1
  !dir$ novector
  do i = 1, n
    a%start(i + 1) = a%start(i) + mod(i, 7)
    x(i) = 1d0 / i
  end do
  !dir$ novector
  do i = 1, 4 * n
    a%column(i) = 1 + mod(i * i, n)
    a%value(i) = 1d0 / (i + 2)
  end do
  call explicit(n, a%start, a%column, a%value, x, y)
  call assumed(a%start, a%column, a%value, y, x)
  call derived(a, x, y)
  print '(z16)', x, y
end program
