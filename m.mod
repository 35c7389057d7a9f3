!mod$ v1 sum:590a9950ab2ed6c3
module m
contains
subroutine stage(n,x,y,w)
integer(4)::n
real(8)::x(1_8:int(n,kind=8))
real(8)::y(1_8:int(n,kind=8))
real(8)::w(1_8:int(n,kind=8))
end
subroutine drive(n,t,a,b,c,d,w)
integer(4)::n
integer(4)::t
real(8),contiguous,pointer::a(:)
real(8),contiguous,pointer::b(:)
real(8),contiguous,pointer::c(:)
real(8),contiguous,pointer::d(:)
real(8),contiguous,pointer::w(:)
end
end
