! Within each call the arguments are apart, but what the first call writes is
! what the second reads, one element further on.
!
! WEFT-STRESS: none
! WEFT-EXPECT: guard_failures == 1 if threads

module stages
contains
  subroutine stage(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 1, n
      y(i) = y(i) / 2 + x(i)
    end do
  end subroutine

  subroutine drive(n, steps, a, b, c, d)
    integer :: n, steps, step
    real(8), pointer, contiguous :: a(:), b(:), c(:), d(:)
    do step = 1, steps
      call stage(n, a, b)
      call stage(n, c, d)
    end do
  end subroutine
end module

program main
  use stages
  real(8), pointer, contiguous :: a(:), b(:), c(:), d(:), both(:)
  integer :: n, i
  n = 500000 + command_argument_count()
  allocate (a(n), both(n + 1), d(n))
  a = [(i, i = 1, n)]
  both = 0
  d = 0
  b => both(1:n)
  c => both(2:n + 1)
  call drive(n, n - 499984, a, b, c, d)
  print *, sum(d)
end program
