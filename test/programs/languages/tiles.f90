! Loops over tiles of a run-time size, in external procedures. A size below one
! runs no tile here, or counts down, and is left to the original loops.
!
! WEFT-FLAGS: -ffp-contract=off
! WEFT-OPTIONS: --weft-skip=_QQmain
! WEFT-EXPECT: region_runs == 8 if stress
! WEFT-EXPECT: guard_failures == 2 if stress

subroutine transposed(n, t, a, b)
  implicit none
  integer :: n, t, i, j, it, jt
  real(8) :: a(n, n), b(n, n)
  do jt = 1, n, t
    do it = 1, n, t
      do j = jt, min(n, jt + t - 1)
        do i = it, min(n, it + t - 1)
          b(j, i) = b(j, i) + a(i, j)
        end do
      end do
    end do
  end do
end subroutine

subroutine multiply(n, t, a, b, c)
  implicit none
  integer :: n, t, i, j, k, jt, kt
  real(8) :: a(n, n), b(n, n), c(n, n)
  do jt = 1, n, t
    do kt = 1, n, t
      do j = jt, min(n, jt + t - 1)
        do k = kt, min(n, kt + t - 1)
          do i = 1, n
            c(i, j) = c(i, j) + a(i, k) * b(k, j)
          end do
        end do
      end do
    end do
  end do
end subroutine

program tiles
  implicit none
  integer, parameter :: n = 101, sizes(5) = [1, 7, n, 500, -3]
  real(8) :: a(n, n), b(n, n), c(n, n)
  integer :: number, i
  a = reshape([(1d0 / i, i = 1, n * n)], [n, n])
  b = 0
  c = 0
  do number = 1, 5
    call transposed(n, sizes(number), a, b)
    call multiply(n, sizes(number), a, b, c)
    print '(z16)', iparity(transfer(c, 1_8, n * n))
  end do
end program
