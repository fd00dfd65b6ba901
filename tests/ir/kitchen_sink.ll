; One of each thing that the reader must carry through, whether or not it models it.
target datalayout = "e-p1:32:32-i64:64-n8:16:32:64"

%pair = type { i8, i32 }
%x = type <{ i8, %pair }>
@"odd \22name\22, %0" = global [2 x ptr] [ptr @memory, ptr blockaddress(@control, %far)]
@table = constant { [4 x ptr] } zeroinitializer
declare i32 @personality(...)
declare i32 @printf(ptr, ...)
declare void @callee(ptr, i32)

define <2 x i8> @arithmetic(i8 %x, <2 x i8> %v, i256 %huge, half %h, double %d, i8) {
  %2 = add nuw nsw i8 %x, -128
  %"a b" = udiv exact i8 %2, %0
  %3 = or disjoint <2 x i8> %v, <i8 1, i8 poison>
  %4 = icmp samesign ult i8 %"a b", 3
  %5 = select i1 %4, <2 x i8> %3, <2 x i8> splat (i8 7)
  %6 = mul i256 %huge, 340282366920938463463374607431768211456
  %7 = fadd fast half %h, 0xH3C00
  %8 = fcmp nnan une double %d, 0x7FF8000000000001
  %9 = trunc nuw i256 %6 to i8
  %10 = call range(i8 0, 9) i8 @llvm.ctpop.i8(i8 %9)
  %11 = insertelement <2 x i8> %5, i8 %10, i32 1
  %12 = shufflevector <2 x i8> %11, <2 x i8> undef, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> %12
}

define %pair @memory(ptr byval(%x) align 4 %x, ptr addrspace(1) %far, i32 %n) {
  %slot = alloca %x, i32 %n, align 16
  %field = getelementptr inbounds nuw %x, ptr %x, i64 0, i32 1, i32 1
  %lanes = getelementptr i8, ptr %slot, <2 x i64> <i64 0, i64 1>
  %old = load atomic volatile i32, ptr %field syncscope("a, b") acquire, align 4, !range !0
  store ptr getelementptr inbounds inrange(-8, 24) (i8, ptr @table, i64 8), ptr addrspace(1) %far
  %sum = atomicrmw add ptr %field, i32 %old seq_cst
  %swap = cmpxchg weak ptr %field, i32 %sum, i32 0 acq_rel monotonic
  fence release
  %next = va_arg ptr %slot, i32
  %found = extractvalue { i32, i1 } %swap, 0
  %result = insertvalue %pair { i8 1, i32 poison }, i32 %found, 1
  ret %pair %result
}

define void @control(i32 %x, ptr %target) personality ptr @personality {
entry:
  %n = tail call i32 (ptr, ...) @printf(ptr nonnull @"odd \22name\22, %0", i32 %x) [ "deopt"(i32 %x) ]
  %m = call i32 asm sideeffect "mov $1, $0 # %x, !dbg !1", "=r,r"(i32 %n)
  switch i32 %m, label %try [ i32 0, label %"far"  i32 -1, label %jump ], !prof !1
jump:
  callbr void asm "", "!i"() to label %try [label %far]
try:
  %which = phi i32 [ 1, %entry ], [ %n, %jump ]
  invoke fastcc void %target(i32 %which) to label %far unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @table]
  resume { ptr, i32 } %caught
far:
  indirectbr ptr %target, [label %far, label %end]
end:
  unreachable
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @callee(ptr null, i32 0) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  call void @callee(ptr null, i32 1) [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
done:
  ret void
}

!0 = !{i32 0, i32 10}
!1 = !{!"branch_weights", i32 1, i32 2, i32 3}
