! Times three kernels, on each kind of Fortran array, against the same in C.

#define UPDATE do j = 1, n; do i = 1, n; \
  c(i, j) = 0.5d0 * c(i, j) + a(i, j) * b(i, j); end do; end do
#define STENCIL do j = 2, n - 1; do i = 2, n - 1; \
  c(i, j) = b(i, j) + 0.25d0 * (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + \
  a(i, j + 1)); end do; end do
#define PRODUCT do j = 1, n; do k = 1, n; do i = 1, n; \
  c(i, j) = c(i, j) + a(i, k) * b(k, j); end do; end do; end do
#define KERNELS select case (kernel); case (1); UPDATE; case (2); STENCIL; \
  case (3); PRODUCT; end select

module forms
  implicit none
  abstract interface
    subroutine in_c(n, c, a, b) bind(c)
      integer, value :: n
      real(8) :: c(*), a(*), b(*)
    end subroutine
  end interface
  procedure(in_c), bind(c) :: update, stencil, product
contains
  subroutine explicit_shape(kernel, n, c, a, b)
    integer :: kernel, n, i, j, k
    real(8) :: c(n, n), a(n, n), b(n, n)
    KERNELS
  end subroutine

  subroutine assumed_shape(kernel, n, c, a, b)
    integer :: kernel, n, i, j, k
    real(8) :: c(:, :), a(:, :), b(:, :)
    KERNELS
  end subroutine

  subroutine allocated_arrays(kernel, n, c, a, b)
    integer :: kernel, n, i, j, k
    real(8), allocatable :: c(:, :), a(:, :), b(:, :)
    KERNELS
  end subroutine

  subroutine array_syntax(kernel, n, c, a, b)
    integer :: kernel, n, j, k
    real(8) :: c(:, :), a(:, :), b(:, :)
    select case (kernel)
    case (1)
      c = 0.5d0 * c + a * b
    case (2)
      c(2:n - 1, 2:n - 1) = b(2:n - 1, 2:n - 1) + 0.25d0 * &
        (a(1:n - 2, 2:n - 1) + a(3:n, 2:n - 1) + &
         a(2:n - 1, 1:n - 2) + a(2:n - 1, 3:n))
    case (3)
      do j = 1, n
        do k = 1, n
          c(:, j) = c(:, j) + a(:, k) * b(k, j)
        end do
      end do
    end select
  end subroutine
end module

program main
  use forms
  implicit none
  character(8), parameter :: names(3) = ['update ', 'stencil', 'product']
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  real(8) :: best(0:4), start
  integer :: n, kernel, form, round
  n = at_run_time(500)
  allocate (a(n, n), b(n, n), c(n, n))
  call fill(a)
  call fill(b)
  call fill(c)
  print '(a)', 'Speed over C: explicit shape, assumed shape, allocatable, array syntax'
  do kernel = 1, 3
    best = huge(best)
    do round = 1, merge(30, 300, kernel == 3)
      do form = 0, 4
        start = now()
        call run(form)
        best(form) = min(best(form), now() - start)
      end do
    end do
    print '(a, 4f6.2)', names(kernel), best(0) / best(1:)
  end do
contains
  subroutine run(form)
    integer, intent(in) :: form
    if (form == 0 .and. kernel == 1) call update(n, c, a, b)
    if (form == 0 .and. kernel == 2) call stencil(n, c, a, b)
    if (form == 0 .and. kernel == 3) call product(n, c, a, b)
    if (form == 1) call explicit_shape(kernel, n, c, a, b)
    if (form == 2) call assumed_shape(kernel, n, c, a, b)
    if (form == 3) call allocated_arrays(kernel, n, c, a, b)
    if (form == 4) call array_syntax(kernel, n, c, a, b)
  end subroutine

  include 'kernels/harness.inc'
end program
