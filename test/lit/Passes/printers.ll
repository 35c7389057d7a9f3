; The printers describe each nest as it is written, and change nothing.

; RUN: %opt -passes='print<weft-regions>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REGIONS
; REGIONS:      scale: region at {{%?}}loop with 1 tasklets
; REGIONS-NEXT: calls: no region: the effects of calling 'elsewhere' are unknown

; RUN: %opt -passes='print<weft-graph>' -S %s -o %t.after 2>&1 | FileCheck %s
; RUN: opt -S %s | diff - %t.after
; CHECK:      region scale
; CHECK-DAG:    array out of 8-byte elements, strides [1]
; CHECK-DAG:    array in of 8-byte elements, strides [1]
; CHECK:        domain T0 {{.*}}[i0]
; CHECK:        assume disjoint {{in out|out in}}
; CHECK:        loop T0:i0
; CHECK-NEXT:     T0: out[i0] = fmul(in[i0 + 1], 3.0{{[0e+]*}})
; CHECK-NOT:  region

; A second run leaves both the kernel and the fallback alone.
; RUN: %opt -passes=weft,weft -weft-stress=0 -pass-remarks=weft -disable-output \
; RUN:   %s 2>&1 | grep optimised | count 1

define void @scale(i64 %n, ptr %out, ptr %in) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %exit

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, 1
  %from = getelementptr inbounds double, ptr %in, i64 %next
  %old = load double, ptr %from
  %new = fmul double %old, 3.0
  %to = getelementptr inbounds double, ptr %out, i64 %i
  store double %new, ptr %to
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}

declare i1 @elsewhere()

define void @calls() {
entry:
  br label %loop

loop:
  %more = call i1 @elsewhere()
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
