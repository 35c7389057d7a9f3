! Tiles of a run-time size, and components in an array's last dimension, do not
! keep a nest from its schedule.

! RUN: %weft-fortran -O2 -Rpass=weft -c %s -o /dev/null 2>&1 | FileCheck %s

subroutine multiply(n, t, a, b, c)
  integer :: n, t, i, j, k, kt
  real(8) :: a(n, n), b(n, n), c(n, n)
  ! CHECK-DAG: :[[@LINE+1]]:3: {{.*}} packed the contraction
  do kt = 1, n, t
    do j = 1, n
      do k = kt, min(n, kt + t - 1)
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end do
end subroutine

subroutine fluxes(nx, nz, u, flux)
  integer :: nx, nz, i, k
  real(8) :: u(nx, nz), flux(nx + 1, nz + 1, 2)
  ! CHECK-DAG: :[[@LINE+1]]:3: {{.*}} ran loop 'k' {{.*}}on threads
  do k = 1, nz
    do i = 1, nx
      flux(i, k, 1) = flux(i, k, 2) / u(i, k)
      flux(i, k, 2) = flux(i, k, 1) * u(i, k)
    end do
  end do
end subroutine
