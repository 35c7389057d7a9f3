// Loops whose static columns are known. None of them is ever run.

.intel_syntax noprefix
.section .note.GNU-stack,"",@progbits
.text

.macro function name
.globl \name
\name:
.endm

.macro repeat_until_end step=1
	add rax, \step
	cmp rax, rdi
	jne 1b
	ret
.endm

function scalar_sum
1:	addsd xmm0, [rsi + 8*rax]
	repeat_until_end

function packed_triad
1:	vmovupd ymm1, [rsi + 8*rax]
	vmovupd ymm2, [rsi + 8*rax + 32]
	vfmadd213pd ymm1, ymm0, [rdx + 8*rax]
	vfmadd213pd ymm2, ymm0, [rdx + 8*rax + 32]
	vmovupd [rcx + 8*rax], ymm1
	vmovupd [rcx + 8*rax + 32], ymm2
	repeat_until_end 8

function widest_triad
1:	vmovups zmm1, [rsi + 4*rax]
	vfmadd213ps zmm1, zmm0, [rdx + 4*rax]
	vmovups [rcx + 4*rax], zmm1
	repeat_until_end 16

// Two packed and two scalar; the rest could not be packed.
function half_packed
1:	movups xmm1, [rsi]
	mulps xmm1, xmm0
	movaps xmm2, xmm1
	shufps xmm2, xmm2, 1
	xorps xmm3, xmm3
	movaps xmm4, [rsp + 8]
	addss xmm2, xmm1
	movss [rdx], xmm2
	sub rsi, 16
	lea rdx, [rdx + 4]
	repeat_until_end

// Unrolled twice.
function sparse_row
1:	movsxd r8, dword ptr [rsi + 4*rax]
	vmovsd xmm1, [rdx + 8*rax]
	vfmadd231sd xmm0, xmm1, [rcx + 8*r8]
	movsxd r8, dword ptr [rsi + 4*rax + 4]
	vmovsd xmm1, [rdx + 8*rax + 8]
	vfmadd231sd xmm0, xmm1, [rcx + 8*r8]
	repeat_until_end 2

function gathered
1:	vmovdqu xmm1, [rsi + 4*rax]
	vpcmpeqd ymm3, ymm3, ymm3
	vgatherdpd ymm2, [rcx + 8*xmm1], ymm3
	vaddpd ymm0, ymm0, ymm2
	repeat_until_end 4

function every_stride
1:	addsd xmm0, [r8]
	addsd xmm0, [rsi + 8*rax - 8]
	addsd xmm0, [rsi + 8*rax + 8]
	addsd xmm0, [rsi + 8*rax + 8000]
	imul r9, rax, 24
	addsd xmm0, [rdx + r9]
	addsd xmm0, [rcx]
	addsd xmm0, [rcx + r10]
	lea rcx, [rcx + 2*r10]
	lea r11, [r11 + 4*r11 + 1]
	and r11, 1023
	addsd xmm0, [r12 + 8*r11]
	mov r13, [r13]
	repeat_until_end

// As at -O0, with the counter and the pointer on the stack.
function counter_in_memory
	jmp 2f
1:	mov eax, [rbp - 4]
	cdqe
	shl rax, 3
	add rax, [rbp - 16]
	addsd xmm0, [rax]
	add dword ptr [rbp - 4], 1
2:	cmp [rbp - 4], edi
	jl 1b
	ret

function integer_scale
1:	mov ecx, [rsi + 4*rax]
	imul ecx, ecx, 3
	mov [rdx + 4*rax], ecx
	repeat_until_end

// Three multiplications in a chain take 9 cycles, and the addition 4.
function integer_bound
1:	imul rcx, rcx
	imul rcx, rcx
	imul rcx, rcx
	addsd xmm0, xmm1
	repeat_until_end

function calls
1:	addsd xmm0, xmm1
	call scalar_sum
	repeat_until_end

function three_deep
3:	xor ecx, ecx
2:	xor eax, eax
1:	inc rax
	cmp rax, rdi
	jne 1b
	inc rcx
	cmp rcx, rdi
	jne 2b
	dec rsi
	jne 3b
4:	dec rdx
	jne 4b
	ret

function shared_header
1:	inc rax
	cmp rax, rdi
	jne 1b
	xor eax, eax
	dec rsi
	jne 1b
	ret

function two_ways_in
	test rsi, rsi
	je 2f
1:	inc rcx
2:	repeat_until_end

function switch_in_loop
	lea rdx, [rip + cases]
1:	movsxd rcx, dword ptr [rdx + 4*rsi]
	add rcx, rdx
	jmp rcx
first_case:
	inc r8
second_case:
	inc r9
	repeat_until_end
.pushsection .rodata
cases:	.long first_case - cases, second_case - cases, 0
.popsection

// Each would be a loop if its first call returned.
function fatal_calls
	test rdi, rdi
	jne 2f
1:	call abort@PLT
2:	test rsi, rsi
	jne 1b
	test rdx, rdx
	jne 4f
3:	call give_up
4:	test rcx, rcx
	jne 3b
	ret

function give_up
	call exit@PLT

function with_cold_part
1:	test rsi, rsi
	je with_cold_part.cold
	inc rcx
warm_again:
	repeat_until_end

function with_cold_part.cold
	dec rcx
	jmp warm_again

function end_of_loops
	ret
