! The Fortran counterpart of harness.h, included after a program's "contains".

! Hides a size from the optimiser.
integer function at_run_time(given)
  integer, intent(in) :: given
  integer, volatile :: hidden
  hidden = given
  at_run_time = hidden
end function

! Values in [-1, 1) of 26 bits. The product of two is exact, so the hash does
! not depend on where the compiler fuses a multiply and an add, as flang may.
subroutine fill(values)
  real(8), intent(out) :: values(:, :)
  integer(8), save :: state = 1
  integer :: i, j
  do j = 1, size(values, 2)
    do i = 1, size(values, 1)
      state = mod(state * 48271, 2147483647_8)
      values(i, j) = real(state / 16, 8) / 2.0d0**26 - 1
    end do
  end do
end subroutine

real(8) function now()
  integer(8) :: ticks, rate
  call system_clock(ticks, rate)
  now = real(ticks, 8) / real(rate, 8)
end function

subroutine print_seconds_since(start)
  use iso_fortran_env, only: error_unit
  real(8), intent(in) :: start
  write (error_unit, '(a, es15.9)') 'kernel seconds: ', now() - start
end subroutine

! The 32-bit FNV-1a hash of the bytes: Fortran has no integer that may wrap.
subroutine print_hash(values)
  real(8), intent(in) :: values(:, :)
  integer(8) :: hash, bits
  integer :: i, j, low
  hash = 2166136261_8
  do j = 1, size(values, 2)
    do i = 1, size(values, 1)
      bits = transfer(values(i, j), bits)
      do low = 0, 56, 8
        hash = ibits(ieor(hash, ibits(bits, low, 8)) * 16777619, 0, 32)
      end do
    end do
  end do
  print '(z8.8)', hash
end subroutine
