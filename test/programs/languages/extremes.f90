! maxval and minval skip NaNs, wherever those are, and keep the first of two
! zeros.
!
! Two reductions of six arrays.
! WEFT-EXPECT: region_runs == 12 if stress
! WEFT-EXPECT: device_runs == 12 if emulator
! WEFT-STRESS: 0 1

subroutine extremes(n, a, most, least)
  integer :: n
  real(8) :: a(n), most, least
  most = maxval(a)
  least = minval(a)
end subroutine

program main
  implicit none
  integer, parameter :: n = 70001
  real(8) :: a(n), most, least, nan
  integer :: i, kind

  nan = transfer(-1_8, nan)
  !dir$ novector
  do kind = 1, 6
    !dir$ novector
    do i = 1, n
      a(i) = mod(i * 7919, 10007) - 5000
      if (kind == 2 .and. i < n - 9000) a(i) = nan
      if (kind == 3 .and. (i < 100 .or. i > 300)) a(i) = nan
      if (kind == 4) a(i) = nan
      if (kind >= 5) a(i) = sign(0d0, a(i) * (11 - 2 * kind))
      if (kind >= 5 .and. i < 5000) a(i) = nan
    end do
    call extremes(n, a, most, least)
    print '(2es25.17)', most, least
  end do
end program
