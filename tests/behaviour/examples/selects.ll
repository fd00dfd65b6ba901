; An example is named after the fold that it shows.
define i4 @decide_select(i4 %x, i4 %y, i4 %z) {
  %small = icmp ult i4 %x, 3
  %modest = icmp ult i4 %x, 6
  %inner = select i1 %modest, i4 %y, i4 1
  %r = select i1 %small, i4 %inner, i4 %z
  ret i4 %r
}
define i4 @uninvert_condition(i1 %c, i4 %x) {
  %not = xor i1 %c, true
  %r = select i1 %not, i4 %x, i4 3
  ret i4 %r
}
define i3 @hoist_shared_operation(i1 %c, i3 %x, i2 %y) {
  %wide = zext i2 %y to i3
  %a = mul nsw i3 %x, 3
  %b = mul nuw nsw i3 %wide, 3
  %r = select i1 %c, i3 %a, i3 %b
  ret i3 %r
}
define i3 @select_operand_instead(i1 %c, i3 %x, i3 %y) {
  %sum = add nsw i3 %x, %y
  %r = select i1 %c, i3 %sum, i3 %x
  ret i3 %r
}
define i8 @narrow_select(i4 %x, i4 %y) {
  %c = icmp ult i4 %y, 3
  %wide = zext i4 %x to i8
  %r = select i1 %c, i8 %wide, i8 5
  ret i8 %r
}
define i4 @substitute_equal(i4 %x) {
  %c = icmp eq i4 %x, 2
  %next = add i4 %x, 1
  %r = select i1 %c, i4 3, i4 %next
  ret i4 %r
}
define i4 @operation_into_choice(i1 %c, i4 %x) {
  %s = select i1 %c, i4 2, i4 %x
  %r = add i4 %s, 3
  ret i4 %r
}
define i8 @cast_into_choice(i1 %c) {
  %s = select i1 %c, i4 2, i4 -3
  %r = sext i4 %s to i8
  ret i8 %r
}
define i1 @compare_into_choice(i1 %c, i4 %x) {
  %s = select i1 %c, i4 2, i4 %x
  %r = icmp ult i4 %s, 5
  ret i1 %r
}
define i3 @invert_whole_test(i1 %c, i3 %x, i3 %y) {
  %not = xor i1 %c, true
  %differs = icmp ne i3 %x, %y
  %both = and i1 %differs, %not
  %r = select i1 %both, i3 %x, i3 1
  ret i3 %r
}
define i1 @join_compares.in_a_chain(i1 %c, i4 %x) {
  %three = icmp eq i4 %x, 3
  %either = or i1 %c, %three
  %four = icmp eq i4 %x, 4
  %r = or i1 %either, %four
  ret i1 %r
}
