; These reach the branches of folds and analyses that the other examples and chance seldom do.
@digits = constant [8 x i8] c"\03\01\04\01\05\08\02\07"
@zeros = constant [8 x i8] zeroinitializer
declare void @keep(ptr)
declare void @use.i1(i1)
declare void @use.i4(i4)
declare void @use.i8(i8)

define i4 @shift_there_and_back(i4 %x, i4 %y) {
  %a = lshr i4 %x, 1
  %b = shl i4 %a, 1
  %r = and i4 %b, 6
  ret i4 %r
}
define i1 @compare_at_one_edge(i4 %x, i4 %y) {
  %a = or i4 %x, 3
  %b = and i4 %y, 3
  %r = icmp ule i4 %a, %b
  ret i1 %r
}
define i1 @compare_decrement(i4 %x, i4 %y) {
  %a = or i4 %x, %y
  %c = icmp ne i4 %a, 0
  call void @llvm.assume(i1 %c)
  %b = add i4 %a, -1
  %r = icmp ult i4 %b, 5
  ret i1 %r
}
define i1 @compare_exactly_known(i4 %x, i4 %y) {
  %c = icmp eq i4 %y, 3
  call void @llvm.assume(i1 %c)
  %r = icmp slt i4 %x, %y
  ret i1 %r
}
define i4 @assume_twice(i4 %x, i4 %y) {
  %c = icmp ult i4 %x, %y
  call void @llvm.assume(i1 %c)
  call void @llvm.assume(i1 %c)
  %r = sub i4 %y, %x
  ret i4 %r
}
define i4 @negate_quotient(i4 %x, i4 %y) {
  %q = sdiv i4 %y, 3
  %r = sub i4 %x, %q
  ret i4 %r
}
define i4 @negate_sum(i4 %x, i4 %y) {
  %a = add i4 %y, 1
  %m = mul i4 %a, %x
  %s = add i4 %m, %y
  %r = sub i4 0, %s
  ret i4 %r
}
define i4 @negate_shifted_difference(i4 %x, i4 %y) {
  %d = sub i4 %x, %y
  %s = shl i4 %d, %y
  %r = sub i4 %x, %s
  ret i4 %r
}
define i4 @negate_choice(i4 %x, i4 %y) {
  %c = icmp slt i4 %x, 2
  %n = sub i4 0, %y
  %s = select i1 %c, i4 %n, i4 3
  %r = sub i4 %x, %s
  ret i4 %r
}
define i4 @invert_choice(i4 %x, i4 %y) {
  %c = icmp slt i4 %x, 2
  %a = xor i4 %y, -1
  %b = xor i4 %x, -1
  call void @use.i4(i4 %a)
  %s = select i1 %c, i4 %a, i4 %b
  %r = xor i4 %s, -1
  ret i4 %r
}
define i4 @narrow_division(i4 %x, i4 %y) {
  %a = zext i4 %x to i8
  %b = zext i4 %y to i8
  call void @use.i8(i8 %a)
  call void @use.i8(i8 %b)
  %q = udiv i8 %a, %b
  %r = trunc i8 %q to i4
  ret i4 %r
}
define i8 @widen_shifted_bits(i8 %x) {
  %t = trunc i8 %x to i4
  %s = lshr i4 %t, 1
  %u = trunc i8 %x to i4
  %m = and i4 %u, 5
  %o = xor i4 %s, %m
  %r = zext i4 %o to i8
  ret i8 %r
}
define i4 @commuted_arms(i4 %x, i4 %y) {
  %c = icmp slt i4 %x, 2
  %z = lshr i4 %y, 1
  %a = mul nsw i4 %x, %y
  %b = mul nuw i4 %z, %x
  %r = select i1 %c, i4 %a, i4 %b
  ret i4 %r
}
define i4 @disjoint_by_mask(i4 %x, i4 noundef %y) {
  %n = xor i4 %y, -1
  %a = and i4 %x, %n
  %r = add i4 %a, %y
  ret i4 %r
}
define i4 @spare_sign_bits(i4 %x, i4 %y) {
  %a = ashr i4 %x, 1
  %b = ashr i4 %y, 1
  %r = sub i4 %a, %b
  ret i4 %r
}
define i1 @product_is_not_zero(i4 %x, i4 %y) {
  %a = or i4 %x, 1
  %b = call i4 @llvm.umax.i4(i4 %y, i4 1)
  %m = mul nuw i4 %a, %b
  %r = icmp eq i4 %m, 0
  ret i1 %r
}
define i1 @promised_range(i4 range(i4 2, -3) %x) {
  %r = icmp eq i4 %x, 0
  ret i1 %r
}
define i4 @shift_of_a_negative(i4 %x, i4 %y) {
  %a = or i4 %x, -8
  %s = shl nsw i4 %a, %y
  %r = lshr i4 %s, 3
  ret i4 %r
}
define i4 @magnitude_and_count(i4 %x, i4 %y) {
  %a = lshr i4 %x, 1
  %b = call i4 @llvm.abs.i4(i4 %a, i1 true)
  %o = or i4 %b, 4
  %r = call i4 @llvm.ctlz.i4(i4 %o, i1 false)
  ret i4 %r
}
define i4 @frozen_known_bits(i4 noundef %x) {
  %a = and i4 %x, 3
  call void @use.i4(i4 %a)
  %f = freeze i4 %a
  %r = and i4 %f, 4
  ret i4 %r
}
define i1 @poison_would_be_fatal(i4 %x, i4 %y) {
  %a = icmp slt i4 %x, 2
  %b = icmp ult i4 %y, 5
  call void @use.i1(i1 noundef %b)
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i4 @substitute_in_depth(i4 %x, i4 %y) {
  %c = icmp eq i4 %x, 2
  %a = shl nsw i4 %x, 1
  %b = add i4 %a, 1
  %r = select i1 %c, i4 5, i4 %b
  ret i4 %r
}
define i8 @shift_count_sign(i4 %x, i4 %y) {
  %n = zext i4 %y to i8
  %w = zext i4 %x to i8
  %r = shl i8 %w, %n
  ret i8 %r
}
define i1 @guarded_chain(i4 %x, i4 %y) {
  %a = icmp ugt i4 %x, 2
  %b = icmp ne i4 %y, 1
  %first = select i1 %a, i1 %b, i1 false
  %c = icmp ult i4 %x, 6
  %r = select i1 %first, i1 %c, i1 false
  ret i1 %r
}
define i4 @under_an_or(i4 %x, i4 %y) {
entry:
  %o = or i4 %x, %y
  %c = icmp ult i4 %o, 4
  br i1 %c, label %then, label %else
then:
  %r = add i4 %x, %y
  ret i4 %r
else:
  ret i4 0
}
define i4 @under_an_and(i4 %x, i4 %y) {
entry:
  %o = and i4 %x, %y
  %c = icmp ugt i4 %o, -5
  br i1 %c, label %then, label %else
then:
  %r = lshr i4 %x, 2
  ret i4 %r
else:
  ret i4 0
}
define i4 @under_a_shift(i4 %x, i4 %y) {
entry:
  %o = shl i4 %x, 2
  %c = icmp eq i4 %o, 4
  br i1 %c, label %then, label %else
then:
  %r = and i4 %x, 3
  ret i4 %r
else:
  ret i4 0
}
define i4 @under_a_truncation(i4 %x, i4 %y) {
entry:
  %o = trunc nuw i4 %x to i2
  %c = icmp eq i2 %o, 1
  br i1 %c, label %then, label %else
then:
  %r = xor i4 %x, %y
  ret i4 %r
else:
  ret i4 0
}
define i4 @under_two_tests(i4 %x, i4 %y) {
entry:
  %a = icmp ne i4 %x, 0
  %b = icmp slt i4 %y, 3
  %c = select i1 %a, i1 %b, i1 false
  br i1 %c, label %then, label %else
then:
  %r = call i4 @llvm.cttz.i4(i4 %x, i1 false)
  ret i4 %r
else:
  ret i4 0
}
define i4 @under_a_negated_test(i4 %x, i4 %y) {
entry:
  %a = icmp ult i4 %x, %y
  %t = trunc i4 %y to i1
  %b = xor i1 %t, true
  %c = select i1 %a, i1 %b, i1 false
  br i1 %c, label %then, label %else
then:
  %d = icmp ule i4 %x, %y
  %r = select i1 %d, i4 %x, i4 3
  ret i4 %r
else:
  ret i4 0
}
define i1 @growing_counter(i4 %x, i4 %y) {
entry:
  br label %loop
loop:
  %p = phi i4 [ 1, %entry ], [ %next, %loop ]
  %n = phi i4 [ 0, %entry ], [ %more, %loop ]
  %next = add nsw i4 %p, 2
  %more = add i4 %n, 1
  %done = icmp eq i4 %n, %y
  br i1 %done, label %exit, label %loop
exit:
  %r = icmp eq i4 %p, 0
  ret i1 %r
}
define i1 @shifting_counter(i4 %x, i4 %y) {
entry:
  br label %loop
loop:
  %p = phi i4 [ 4, %entry ], [ %next, %loop ]
  %n = phi i4 [ 0, %entry ], [ %more, %loop ]
  %next = lshr exact i4 %p, %x
  %more = add i4 %n, 1
  %done = icmp eq i4 %n, %y
  br i1 %done, label %exit, label %loop
exit:
  %r = icmp ult i4 %p, 5
  ret i1 %r
}
define i4 @invert_phi(i1 %c, i4 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %n = xor i4 %x, -1
  br label %join
else:
  br label %join
join:
  %p = phi i4 [ %n, %then ], [ 3, %else ]
  %a = add i4 %p, %x
  %r = xor i4 %a, -1
  ret i4 %r
}
define i4 @phi_with_undef(i1 %c, i4 noundef %x) {
entry:
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %p = phi i4 [ %x, %then ], [ undef, %else ]
  ret i4 %p
}
define i4 @like_users_of_a_phi(i1 %c, i4 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %less = add i4 %x, -2
  br label %join
else:
  br label %join
join:
  %p = phi i4 [ %less, %then ], [ 3, %else ]
  %a = add i4 %p, 2
  %b = add i4 %p, 2
  call void @use.i4(i4 %a)
  ret i4 %b
}
define i1 @phi_of_an_extended_truth(i1 %c, i4 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %t = icmp slt i4 %x, 3
  %z = zext i1 %t to i4
  br label %join
else:
  br label %join
join:
  %p = phi i4 [ %z, %then ], [ %x, %else ]
  %r = icmp eq i4 %p, 0
  ret i1 %r
}
define i4 @switch_on_a_difference(i4 %x) {
entry:
  %d = sub i4 3, %x
  switch i4 %d, label %other [ i4 1, label %one ]
one:
  ret i4 %x
other:
  ret i4 0
}
define i1 @compare_as_integers(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %r = icmp ult i64 %a, %b
  ret i1 %r
}
define i1 @compare_with_null(ptr %p, i64 %i) {
  %q = getelementptr inbounds i16, ptr %p, i64 %i
  %r = icmp eq ptr %q, null
  ret i1 %r
}
define i1 @compare_chains(ptr %p, i64 %i) {
  %a = getelementptr inbounds i16, ptr %p, i64 %i
  %b = getelementptr inbounds i8, ptr %a, i64 3
  %c = getelementptr inbounds i8, ptr %p, i64 5
  %r = icmp ult ptr %b, %c
  ret i1 %r
}
define i1 @compare_offsets(ptr %p) {
  %a = getelementptr inbounds i8, ptr %p, i64 -3
  %b = getelementptr inbounds i8, ptr %p, i64 5
  %r = icmp ult ptr %a, %b
  ret i1 %r
}
define i1 @compare_globals() {
  %a = getelementptr inbounds i8, ptr @digits, i64 2
  %b = getelementptr inbounds i8, ptr @zeros, i64 0
  %r = icmp eq ptr %a, %b
  ret i1 %r
}
define i1 @compare_slot_with_global() {
  %slot = alloca i32
  call void @keep(ptr %slot)
  %r = icmp eq ptr %slot, @digits
  ret i1 %r
}
define i64 @address_as_a_sum(i64 %i, i64 %j) {
  %base = inttoptr i64 %i to ptr
  %q = getelementptr nuw i16, ptr %base, i64 %j
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}
define i64 @offset_from_null(i64 %i) {
  %q = getelementptr i32, ptr null, i64 %i
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}
define ptr @index_divided_exactly(ptr %p, i64 %i) {
  %n = sdiv exact i64 %i, 3
  %r = getelementptr inbounds [3 x i8], ptr %p, i64 %n
  ret ptr %r
}
define ptr @index_extended_sum(ptr %p, i8 %i) {
  %n = add nsw i8 %i, 2
  %w = sext i8 %n to i64
  %r = getelementptr inbounds nuw i16, ptr %p, i64 %w
  ret ptr %r
}
define i1 @table_as_bits(i64 %i) {
  %at = getelementptr inbounds i8, ptr @digits, i64 %i
  %d = load i8, ptr %at
  %low = and i8 %d, 1
  %r = icmp eq i8 %low, 0
  ret i1 %r
}
define i8 @table_of_zeros() {
  %at = getelementptr inbounds i8, ptr @zeros, i64 3
  %r = load i8, ptr %at
  ret i8 %r
}
define i64 @pointer_read_as_integer(ptr %p, ptr %q) {
  store ptr %q, ptr %p
  %r = load i64, ptr %p
  ret i64 %r
}
define i16 @past_a_memset(ptr %p) {
  store i16 7, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  call void @llvm.memset.p0.i64(ptr %q, i8 1, i64 5, i1 false)
  %r = load i16, ptr %p
  ret i16 %r
}
define i1 @non_null_by_an_earlier_use(ptr %p) {
  call void @keep(ptr noundef nonnull %p)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define ptr @phi_of_addresses(i1 %c, ptr %p, i64 %i, i64 %j) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = getelementptr inbounds i16, ptr %p, i64 %i
  br label %join
else:
  %b = getelementptr nuw i16, ptr %p, i64 %j
  br label %join
join:
  %r = phi ptr [ %a, %then ], [ %b, %else ]
  ret ptr %r
}
define i1 @zero_by_bits(i32 %x) {
  %f = bitcast i32 %x to float
  %r = fcmp oeq float %f, 0.0
  ret i1 %r
}
define i1 @below_every_number(double %x) {
  %r = fcmp ule double %x, 0xFFF0000000000000
  ret i1 %r
}
define float @negation_by_subtraction(float %x) {
  %r = fsub nsz float 0.0, %x
  ret float %r
}
define i1 @compare_two_extended(float %x, float %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %r = fcmp ult double %a, %b
  ret i1 %r
}
define i4 @field_of_a_constant() {
  %r = extractvalue { i8, [2 x i4] } { i8 1, [2 x i4] [i4 2, i4 3] }, 1, 0
  ret i4 %r
}
