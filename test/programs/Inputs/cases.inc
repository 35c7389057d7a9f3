! Random inputs, and hashes of results, for the Fortran programs.

subroutine fill(values)
  real(8), intent(out) :: values(:, :)
  integer(8), save :: state = 1
  integer :: i, j
  do j = 1, size(values, 2)
    !dir$ novector
    do i = 1, size(values, 1)
      state = mod(state * 48271, 2147483647_8)
      values(i, j) = real(state, 8) / 1073741823 - 1
    end do
  end do
end subroutine

subroutine show(label, values)
  character(*), intent(in) :: label
  real(8), intent(in) :: values(:, :)
  integer(8) :: hash
  integer :: i, j
  hash = 0
  do j = 1, size(values, 2)
    do i = 1, size(values, 1)
      hash = ieor(ishftc(hash, 7), transfer(values(i, j), hash))
    end do
  end do
  print '(a, 1x, z16.16, 2i6)', label, hash, shape(values)
end subroutine
