; An example is named after the fold that it shows.
declare void @use.i4(i4)
declare void @use.i8(i8)

define i4 @constant_operands(i4 %x) {
  %r = and i4 %x, undef
  ret i4 %r
}
define i4 @order_operands(i4 %x) {
  %r = xor i4 3, %x
  ret i4 %r
}
define i4 @demanded_bits(i4 %x) {
  %a = or i4 %x, 4
  %r = and i4 %a, 3
  ret i4 %r
}
define i4 @demanded_bits.sum(i4 %x, i4 %y) {
  %high = and i4 %y, -4
  %sum = add nsw i4 %x, %high
  %r = and i4 %sum, 3
  ret i4 %r
}
define i4 @demanded_bits.select(i4 %x, i1 %c) {
  %set = or i4 %x, 4
  %s = select i1 %c, i4 %set, i4 2
  %r = and i4 %s, 3
  ret i4 %r
}
define i4 @demanded_bits.shift(i4 %x) {
  %s = ashr i4 %x, 1
  %r = and i4 %s, 3
  ret i4 %r
}
define i8 @demanded_bits.extension(i4 %x) {
  %wide = sext i4 %x to i8
  %r = and i8 %wide, 5
  ret i8 %r
}
define i4 @demanded_bits_of_shift(i4 %x) {
  %a = or i4 %x, 1
  %r = lshr i4 %a, 2
  ret i4 %r
}
define i3 @demanded_bits_of_trunc(i4 %x, i4 %y) {
  %a = or i4 %x, -8
  %r = trunc i4 %a to i3
  ret i3 %r
}
define i4 @demanded_bits_of_arithmetic(i4 %x) {
  %is_three = icmp eq i4 %x, 3
  call void @llvm.assume(i1 %is_three)
  %next = add i4 %x, 1
  %r = and i4 %next, 6
  ret i4 %r
}
define i4 @add_negation_instead(i4 %x, i4 %y) {
  %d = sub i4 %x, %y
  %r = sub i4 0, %d
  ret i4 %r
}
define i4 @add_negation_instead.product(i4 %x, i4 %y) {
  %p = mul i4 %y, 3
  %r = sub i4 %x, %p
  ret i4 %r
}
define i4 @add_negation_instead.sign(i4 %x, i4 %y) {
  %sign = lshr i4 %y, 3
  %r = sub i4 %x, %sign
  ret i4 %r
}
define i1 @invert_operand(i4 %x, i4 %y) {
  %c = icmp slt i4 %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}
define i4 @invert_operand.extreme(i4 %x) {
  %n = xor i4 %x, -1
  %m = call i4 @llvm.smax.i4(i4 %n, i4 2)
  %r = xor i4 %m, -1
  ret i4 %r
}
define i1 @join_compares(i4 %x) {
  %above = icmp ugt i4 %x, 2
  %below = icmp ult i4 %x, 6
  %r = and i1 %above, %below
  ret i1 %r
}
define i1 @join_compares.predicates(i4 %x, i4 %y) {
  %less = icmp slt i4 %x, %y
  %same = icmp eq i4 %x, %y
  %r = or i1 %less, %same
  ret i1 %r
}
define i1 @join_compares.masks(i4 %x) {
  %low = and i4 %x, 1
  %high = and i4 %x, 4
  %a = icmp eq i4 %low, 0
  %b = icmp eq i4 %high, 0
  %r = and i1 %a, %b
  ret i1 %r
}
define i1 @join_compares.one_bit_apart(i4 %x) {
  %a = icmp eq i4 %x, 1
  %b = icmp eq i4 %x, 5
  %r = or i1 %a, %b
  ret i1 %r
}
define i1 @join_guarded_compares(i4 %x) {
  %a = icmp ugt i4 %x, 2
  %b = icmp samesign ult i4 %x, 7
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i4 @compute_in_cast_type(i4 %x, i4 %y) {
  %a = zext i4 %x to i8
  %b = sext i4 %y to i8
  %p = mul i8 %a, %b
  %r = trunc i8 %p to i4
  ret i4 %r
}
define i4 @compute_in_cast_type.shift(i4 %x) {
  %wide = sext i4 %x to i8
  call void @use.i8(i8 %wide)
  %s = ashr i8 %wide, 1
  %r = trunc i8 %s to i4
  ret i4 %r
}
define i8 @compute_in_cast_type.wider(i8 %x) {
  %narrow = trunc i8 %x to i4
  %s = lshr i4 %narrow, 1
  %r = zext i4 %s to i8
  ret i8 %r
}
define i4 @extend_bit_test(i4 %x) {
  %bit = and i4 %x, 2
  %is_set = icmp ne i4 %bit, 0
  %r = zext i1 %is_set to i4
  ret i4 %r
}
define i1 @decide_compare(i4 %x) {
  %rest = urem i4 %x, 3
  %r = icmp ult i4 %rest, 3
  ret i1 %r
}
define i4 @invert_predicate(i4 %x, i4 %y) {
  %c = icmp ne i4 %x, %y
  %r = select i1 %c, i4 3, i4 5
  ret i4 %r
}
define i1 @compare_by_known_bits(i4 %x, i4 %y) {
  %a = lshr i4 %x, 1
  %b = and i4 %y, 5
  %r = icmp slt i4 %a, %b
  ret i1 %r
}
define i1 @compare_by_known_bits.one_value(i4 %x) {
  %a = and i4 %x, 6
  %r = icmp ult i4 %a, 2
  ret i1 %r
}
define i1 @compare_offset(i4 %x) {
  %a = add nsw i4 %x, 2
  %r = icmp slt i4 %a, 5
  ret i1 %r
}
define i1 @compare_offset.block(i4 %x) {
  %a = add i4 %x, -4
  %r = icmp ult i4 %a, 2
  ret i1 %r
}
define i1 @compare_scaled(i4 %x) {
  %q = udiv i4 %x, 3
  %r = icmp ult i4 %q, 2
  ret i1 %r
}
define i1 @compare_scaled.signed(i4 %x) {
  %q = sdiv i4 %x, 3
  %r = icmp eq i4 %q, 1
  ret i1 %r
}
define i1 @compare_scaled.product(i4 %x) {
  %p = mul nsw i4 %x, 3
  %r = icmp sgt i4 %p, 4
  ret i1 %r
}
define i4 @infer_no_wrap(i4 %x, i4 %y) {
  %a = lshr i4 %x, 2
  %b = and i4 %y, 3
  %r = add i4 %a, %b
  ret i4 %r
}
define i4 @infer_shift_flags(i4 %x, i4 %y) {
  %a = lshr i4 %x, 2
  %n = and i4 %y, 1
  %r = shl i4 %a, %n
  ret i4 %r
}
define i3 @infer_cast_flags(i4 %x) {
  %a = udiv i4 %x, 5
  call void @use.i4(i4 %a)
  %r = trunc i4 %a to i3
  ret i3 %r
}
define i4 @freeze(i4 %x) {
  %a = add nsw i4 %x, 1
  %r = freeze i4 %a
  ret i4 %r
}
define i4 @freeze.shared(i4 %x) {
  call void @use.i4(i4 %x)
  %r = freeze i4 %x
  ret i4 %r
}
define i4 @infer_count_range(i4 %x) {
  %r = call i4 @llvm.ctpop.i4(i4 %x)
  ret i4 %r
}
define i1 @join_compares.chain(i4 %x, i1 %c) {
  %above = icmp ugt i4 %x, 2
  %first = and i1 %above, %c
  %below = icmp ult i4 %x, 6
  %r = and i1 %first, %below
  ret i1 %r
}
