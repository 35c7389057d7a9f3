! The original loops of an external procedure keep flang's alias tags.

! RUN: %weft-fortran -O2 -S -emit-llvm %s -o - \
! RUN:   | llvm-extract --func=blend_ -S | FileCheck %s
! CHECK-DAG: call {{.*}} @blend_.weft(
! CHECK-DAG: store {{.*}}double{{.*}}, !tbaa

subroutine blend(n, a, b)
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n)
  do i = 1, n
    do j = 1, n
      a(i, j) = a(i, j) / b(i, j)
    end do
  end do
end subroutine
