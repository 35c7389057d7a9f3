! Explicit-shape arrays with leading dimensions, lower bounds and a triangle,
! and an assumed-shape array that may not be contiguous.
!
! The kernels run at three sizes. Two strided sections fail the guard.
! WEFT-OPTIONS: --weft-skip=check,fill,show
! WEFT-EXPECT: region_runs >= 9 if stress
! WEFT-EXPECT: guard_failures == 2 if stress
! WEFT-EXPECT: region_runs >= 2
! WEFT-EXPECT: parallel_runs >= 1
! WEFT-STRESS: 0 1

module kernels
  implicit none
contains
  subroutine multiply(n, alpha, a, lda, b, c)
    integer, intent(in) :: n, lda
    real(8), intent(in) :: alpha, a(lda, *), b(n, n)
    real(8), intent(inout) :: c(n, n)
    integer :: i, j, k
    do j = 1, n
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + alpha * b(k, j) * a(i, k)
        end do
      end do
    end do
  end subroutine

  subroutine smooth(n, u, v)
    integer, intent(in) :: n
    real(8), intent(in) :: u(0:n + 1, 0:n + 1)
    real(8), intent(inout) :: v(n, n)
    integer :: i, j
    do i = 1, n
      do j = 1, n
        v(i, j) = v(i, j) + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)
      end do
    end do
  end subroutine

  subroutine accumulate_upwards(n, a, last)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n, n)
    integer, intent(out) :: last
    integer :: i, j
    do i = n - 1, 1, -1
      do j = i, n
        a(i, j) = a(i, j) + 0.5d0 * a(i + 1, j)
      end do
    end do
    last = i
  end subroutine

  subroutine scale(a)
    real(8), intent(inout) :: a(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        a(i, j) = a(i, j) * 1.1d0 + j
      end do
    end do
  end subroutine
end module

module support
  use kernels
  implicit none
contains
  include '../Inputs/cases.inc'

  subroutine check(given)
    integer, intent(in) :: given
    integer, volatile :: hidden
    real(8), allocatable :: a(:, :), b(:, :), c(:, :)
    integer :: n, last
    hidden = given
    n = hidden
    allocate (a(n + 2, n + 2), b(n, n), c(n, n))
    call fill(a)
    call fill(b)
    call fill(c)
    call multiply(n, 1.3d0, a, n + 2, b, c)
    call show('multiply', c)
    call smooth(n, a, c)
    call show('smooth', c)
    call accumulate_upwards(n, c, last)
    call show('accumulate_upwards', c)
    print *, last
    call scale(c)
    call scale(c(n:1:-2, :))
    call show('scale', c)
  end subroutine
end module

program main
  use support
  call check(0)
  call check(13)
  call check(301)
end program
