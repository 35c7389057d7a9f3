! Arrays behind descriptors: assumed-shape, allocatable, pointer, module and
! component arrays, and array syntax with a temporary.
!
! Eight kernels at two sizes, each as one region. Two sections with gaps
! between their columns run too; three with gaps between rows fail the guard.
! WEFT-EXPECT: region_runs == 20 if stress
! WEFT-EXPECT: guard_failures == 6 if stress
! WEFT-EXPECT: parallel_runs >= 6 if threads
! WEFT-STRESS: 0 1

module kernels
  implicit none
  real(8), allocatable :: ga(:, :), gc(:, :)
  type grid
    integer :: n
    real(8), allocatable :: u(:, :), v(:, :)
  end type
contains
  subroutine assumed(a, b, c)
    real(8) :: a(:, :), b(:, :), c(:, :)
    integer :: i, j, k
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine columns(a, b, c)
    real(8) :: a(:, :), b(:, :), c(:, :)
    integer :: j, k
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        c(:, j) = c(:, j) + a(:, k) * b(k, j)
      end do
    end do
  end subroutine

  subroutine dots(a, b, c)
    real(8) :: a(:, :), b(:, :), c(:, :), s
    integer :: i, j, k
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        s = 0
        do k = 1, size(a, 2)
          s = s + a(i, k) * b(k, j)
        end do
        c(i, j) = s
      end do
    end do
  end subroutine

  subroutine allocated_product(a, c)
    real(8), allocatable :: a(:, :), c(:, :)
    integer :: i, j, k
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * a(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine pointed(a, c)
    real(8), pointer :: a(:, :), c(:, :)
    integer :: i, j, k
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * a(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine in_module(n)
    integer :: n, i, j, k
    do j = 1, n
      do k = 1, n
        do i = 1, n
          gc(i, j) = gc(i, j) + ga(i, k) * ga(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine component(g)
    type(grid) :: g
    integer :: i, j
    do concurrent (j = 1:g%n, i = 1:g%n)
      g%v(i, j) = g%u(i - 1, j) + g%u(i + 1, j) + g%u(i, j - 1) + g%u(i, j + 1)
    end do
  end subroutine

  subroutine relax(n, u, steps)
    integer :: n, steps, t
    real(8) :: u(n, n)
    do t = 1, steps
      u(2:n - 1, 2:n - 1) = 0.5d0 * (u(1:n - 2, 2:n - 1) + u(2:n - 1, 3:n))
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
    real(8), allocatable, target :: a(:, :), c(:, :), wide(:, :)
    real(8), pointer :: p(:, :), q(:, :)
    type(grid) :: g
    integer :: n
    hidden = given
    n = hidden
    allocate (a(n, n), c(n, n), wide(2 * n, 2 * n), ga(0:n, -1:n), gc(n, n))
    allocate (g%u(0:n + 1, 0:n + 1), g%v(n, n))
    g%n = n
    call fill(a)
    call fill(c)
    call fill(wide)
    call fill(ga)
    call fill(gc)
    call fill(g%u)
    call dots(a, a, c)
    call assumed(a, a, c)
    call columns(a, a, c)
    call allocated_product(a, c)
    p => a
    q => c
    call pointed(p, q)
    call relax(n, c, 3)
    call show('whole', c)
    call in_module(n)
    call show('in_module', gc)
    call component(g)
    call show('component', g%v)

    call assumed(a, a, wide(2:n + 1, 2 * n:1:-2))
    q => wide(1:n, 1:2 * n:2)
    call pointed(p, q)
    call show('gaps between columns', wide)
    call assumed(a, a, wide(1:2 * n:2, 1:n))
    call columns(wide(n:1:-1, 1:n), a, c)
    p => wide(1:2 * n:2, 1:n)
    q => c
    call pointed(p, q)
    call show('gaps between rows', wide)
    call show('gaps between rows', c)
    deallocate (ga, gc)
  end subroutine
end module

program main
  use support
  call check(7)
  call check(301)
end program
