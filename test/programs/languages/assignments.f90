! Assignments to whole allocatable arrays, which flang computes in a temporary.
! They run in place unless the shape changes or the target is read elsewhere.
!
! Each of the nine calls runs one version of its loops.
! WEFT-EXPECT: region_runs == 18 if stress
! WEFT-EXPECT: guard_failures == 0 if stress
! WEFT-EXPECT: parallel_runs >= 3 if threads
! WEFT-STRESS: 0 1

module kernels
  implicit none
contains
  subroutine update(alpha, x, y)
    real(8) :: alpha
    real(8), allocatable :: x(:, :), y(:, :)
    y = alpha * x + y * y
  end subroutine

  subroutine overwrite(x, y)
    real(8), pointer, contiguous :: x(:, :)
    real(8), allocatable, target :: y(:, :)
    y = x / 3
  end subroutine

  subroutine transposed(y)
    real(8), allocatable :: y(:, :)
    y = y + transpose(y) / 3
  end subroutine

  subroutine mirrored(n, y)
    integer :: n
    real(8), allocatable :: y(:, :)
    y = y(n:1:-1, :) / 3
  end subroutine

  subroutine cropped(n, y)
    integer :: n
    real(8), allocatable :: y(:, :)
    y = y(1:n, :) / 3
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
    real(8), allocatable, target :: x(:, :), y(:, :), fresh(:, :)
    real(8), pointer, contiguous :: view(:, :)
    integer :: n
    hidden = given
    n = hidden
    allocate (x(n, n), y(n, n))
    call fill(x)
    call fill(y)
    call update(0.3d0, x, y)
    call show('update', y)
    call transposed(y)
    call show('transposed', y)
    call mirrored(n, y)
    call show('mirrored', y)
    call cropped(n, y)
    call show('whole', y)
    view => x
    call overwrite(view, fresh)
    call show('not yet allocated', fresh)
    call overwrite(view, fresh)
    call show('allocated', fresh)
    view => fresh(:, 2:n)
    call overwrite(view, fresh)
    call show('part of the target', fresh)
    view => fresh
    call overwrite(view, fresh)
    call show('the target', fresh)
    call cropped(n - 1, y)
    call show('cropped', y)
  end subroutine
end module

program main
  use support
  call check(5)
  call check(601)
end program
