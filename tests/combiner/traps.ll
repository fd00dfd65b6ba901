; Inputs on which a fold or an analysis must hold back. Each result has to verify, and to refine
; its original wherever the oracle can run it.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"

@bytes = global [16 x i8] zeroinitializer
@text = constant [4 x i8] c"abc\00"
declare void @use.i1(i1)
declare void @use.i8(i8)
declare void @use.i16(i16)
declare i64 @strlen(ptr)
declare swiftcc void @thrower(ptr swifterror)

define i64 @index_is_a_constant_expression(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 ptrtoint (ptr @bytes to i64)
  %end = ptrtoint ptr %q to i64
  %start = ptrtoint ptr %p to i64
  %distance = sub i64 %end, %start
  ret i64 %distance
}

define <2 x i1> @phi_against_unequal_lanes(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi <2 x i8> [ splat (i8 1), %entry ], [ splat (i8 2), %then ]
  %r = icmp eq <2 x i8> %p, <i8 1, i8 2>
  ret <2 x i1> %r
}

define i1 @zero_tests_that_promise_a_sign(i2 %way, i4 %x) {
entry:
  switch i2 %way, label %join [ i2 1, label %one  i2 2, label %two ]
one:
  br label %join
two:
  br label %join
join:
  %p = phi i4 [ -3, %one ], [ %x, %entry ], [ 5, %two ]
  %is_zero = icmp samesign eq i4 %p, 0
  call void @use.i1(i1 %is_zero)
  %is_not = icmp samesign ne i4 %p, 0
  ret i1 %is_not
}

define i8 @earlier_load_has_two_ranges(ptr %p) {
  %first = load i8, ptr %p, !range !{i8 0, i8 2, i8 3, i8 5}
  %second = load i8, ptr %p
  store i8 %first, ptr @bytes
  ret i8 %second
}

define ptr @swifterror_slots_cannot_meet_in_a_phi(i1 %c) {
entry:
  %first = alloca swifterror ptr
  %second = alloca swifterror ptr
  call swiftcc void @thrower(ptr swifterror %first)
  call swiftcc void @thrower(ptr swifterror %second)
  br i1 %c, label %then, label %else
then:
  %x = load ptr, ptr %first
  br label %join
else:
  %y = load ptr, ptr %second
  br label %join
join:
  %r = phi ptr [ %x, %then ], [ %y, %else ]
  ret ptr %r
}

define void @alignment_beyond_any_attribute(ptr %p, ptr %q, i64 %n) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8589934592) ]
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}

define i4 @intrinsic_with_a_noundef_argument(i1 %c, i4 %x) {
  %s = select i1 %c, i4 1, i4 %x
  %m = call i4 @llvm.smax.i4(i4 noundef %s, i4 3)
  ret i4 %m
}

define i4 @intrinsic_with_a_ranged_argument(i4 noundef %x) {
  %m = call i4 @llvm.smax.i4(i4 range(i4 0, 5) %x, i4 3)
  %f = freeze i4 %m
  ret i4 %f
}

define i1 @constant_address_outside_its_object(ptr noundef %p) {
  %same = icmp eq ptr %p, getelementptr inbounds (i8, ptr @bytes, i64 100)
  %f = freeze i1 %same
  ret i1 %f
}

; What the branch says of this lap's %x does not hold of the %x that was shifted.
define i8 @narrowing_through_an_earlier_lap(i8 %start) {
entry:
  br label %loop
loop:
  %x = phi i8 [ %start, %entry ], [ 1, %latch ]
  %last = phi i16 [ 0, %entry ], [ %shifted, %latch ]
  %is_positive = icmp sgt i8 %x, -1
  br i1 %is_positive, label %exit, label %side
side:
  %wide = sext i8 %x to i16
  %shifted = lshr i16 %wide, 4
  call void @use.i16(i16 %wide)
  br label %latch
latch:
  br label %loop
exit:
  %r = trunc i16 %last to i8
  ret i8 %r
}

define <2 x i8> @magnitude_of_a_vector(<2 x i8> %x) {
  %is_negative = icmp slt <2 x i8> %x, zeroinitializer
  %negated = sub nsw <2 x i8> zeroinitializer, %x
  %r = select <2 x i1> %is_negative, <2 x i8> %negated, <2 x i8> %x
  ret <2 x i8> %r
}

define i4 @operand_is_a_constant_expression(i4 %x) {
  %r = or i4 %x, ptrtoint (ptr @bytes to i4)
  ret i4 %r
}

; The count is small only where the result is truncated, and the division runs before that.
define i8 @narrowing_a_divisor_by_a_later_branch(i8 %x, i8 %count) {
entry:
  %wide = zext i8 %x to i16
  %by = zext i8 %count to i16
  %masked = and i16 %by, 15
  %shifted = lshr i16 200, %masked
  %divisor = or i16 %shifted, 1
  %quotient = udiv i16 %wide, %divisor
  %is_small = icmp ult i8 %count, 8
  br i1 %is_small, label %between, label %exit
between:
  br label %then
then:
  %narrow = trunc i16 %quotient to i8
  call void @use.i8(i8 %narrow)
  br label %exit
exit:
  ret i8 0
}

define void @operand_of_a_pad_cannot_sink_to_it(i8 %x) personality ptr @use.i8 {
entry:
  %y = add i8 %x, 1
  invoke void @use.i8(i8 0) to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none [i8 %y]
  cleanupret from %pad unwind to caller
done:
  ret void
}
