! A program's own array, filled by a loop and assigned through a name for a part
! of it, looks like the temporary of an array assignment.
!
! WEFT-STRESS: none

module kernels
  implicit none
contains
  subroutine shorter(y, x, n, k)
    real(8), allocatable :: y(:), t(:)
    integer :: n, k, i
    real(8) :: x(n)
    allocate (t(n))
    associate (part => t(:k))
      do i = 1, n
        t(i) = x(i) * 2 + 1
      end do
      y = part
    end associate
    deallocate (t)
  end subroutine

  subroutine refilled(y, x, n, counts)
    real(8), allocatable :: y(:), t(:)
    integer :: n, counts(2), round, i
    real(8) :: x(n)
    allocate (t(n))
    do round = 1, 2
      associate (whole => t(:n))
        do i = 1, counts(round)
          t(i) = x(i) * 2 + round
        end do
        y = whole
      end associate
      print *, sum(y)
      y(:) = 0
    end do
    deallocate (t)
  end subroutine
end module

program main
  use kernels
  integer, parameter :: n = 100000
  real(8), allocatable :: x(:), y(:), few(:)
  allocate (x(n), y(n), few(10))
  x = 1
  call shorter(few, x, n, 10)
  print *, size(few), sum(few)
  call refilled(y, x, n, [n, 10])
end program
