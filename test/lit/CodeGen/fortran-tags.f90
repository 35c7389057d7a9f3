! The original loops of an external procedure keep flang's alias tags.

! RUN: %weft-fortran -O2 -S -emit-llvm %s -o - \
! RUN:   | llvm-extract --func=blend_ -S | FileCheck %s
! CHECK-DAG: call {{.*}} @blend_.weft(
! CHECK-DAG: store {{.*}}double{{.*}}, !tbaa

! Those of a callee do not hold across its calls, whatever its name.
! RUN: %weft-fortran -O2 --weft-dump-graph=%t.graphs -c %s -o %t
! RUN: grep 'assume disjoint a d' %t.graphs/*.halve_.0.txt

subroutine blend(n, a, b)
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n)
  do i = 1, n
    do j = 1, n
      a(i, j) = a(i, j) / b(i, j)
    end do
  end do
end subroutine

subroutine halve_(n, x, y)
  integer :: n, i
  real(8) :: x(n), y(n)
  do i = 1, n
    x(i) = y(i) / 2
  end do
end subroutine

subroutine halve(n, a, b, c, d)
  integer, value :: n
  real(8), target :: a(n, n), b(n, n), c(n, n), d(n, n)
  integer :: j
  do j = 1, n
    call halve_(n, a(1, j), b(1, j))
    call halve_(n, c(1, j), d(1, j))
  end do
end subroutine
