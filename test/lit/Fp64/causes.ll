; Promotions that variadic calls force, as each target spells them.
; RUN: %exits 1 weft fp64 %s | FileCheck %s --implicit-check-not=';'
; RUN: %opt -passes=weft-fp64 -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=';'

target triple = "nvptx64-nvidia-cuda"

; CHECK: in amd: 1 × bitcast double to i64, 1 × fpext float to double
; CHECK-NEXT: a float argument of printf is promoted to double; variadic
define void @amd(float %x) {
  %wide = fpext float %x to double
  %bits = bitcast double %wide to i64
  call void @__ockl_printf_append_args(i64 %bits)
  ret void
}

; CHECK: in dots: 1 × call log_values, 1 × fpext float to double
; CHECK-NEXT: a float argument of log_values is promoted to double; variadic
define void @dots(float %x) {
  %wide = fpext float %x to double
  call void (i32, ...) @log_values(i32 1, double %wide)
  ret void
}

; CHECK: in nvidia: 1 × fpext float to double, 1 × store double
; CHECK-NEXT: a float argument of printf is promoted to double; variadic
define void @nvidia(float %x) {
  %arguments = alloca double
  %wide = fpext float %x to double
  store double %wide, ptr %arguments
  call i32 @vprintf(ptr null, ptr %arguments)
  ret void
}

; CHECK: in stored: 1 × fpext float to double, 1 × store double
define void @stored(float %x, ptr %p) {
  %wide = fpext float %x to double
  store double %wide, ptr %p
  ret void
}

declare void @__ockl_printf_append_args(i64)
declare void @log_values(i32, ...)
declare i32 @vprintf(ptr, ptr)
