; An example is named after the fold that it shows.
declare void @use.i4(i4)

define i4 @single_valued_phi(i1 %c, i4 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %p = phi i4 [ %x, %then ], [ poison, %else ]
  ret i4 %p
}
define i3 @sink_operation_below_phi(i1 %c, i3 %x, i3 %y) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = add nsw i3 %x, 1
  br label %join
else:
  %b = add nuw nsw i3 %y, 1
  br label %join
join:
  %p = phi i3 [ %a, %then ], [ %b, %else ]
  ret i3 %p
}
define i8 @sink_operation_below_phi.load(i1 %c, ptr %x, ptr %y) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = load i8, ptr %x
  br label %join
else:
  %b = load i8, ptr %y
  br label %join
join:
  %p = phi i8 [ %a, %then ], [ %b, %else ]
  ret i8 %p
}
define i1 @phi_tested_for_zero(i1 %c, i3 %x, i3 %y) {
entry:
  br i1 %c, label %then, label %else
then:
  %odd = or i3 %x, 1
  br label %join
else:
  br label %join
join:
  %p = phi i3 [ %odd, %then ], [ %y, %else ]
  %r = icmp eq i3 %p, 0
  ret i1 %r
}
define i4 @duplicate_phi(i1 %c, i4 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %p = phi i4 [ %x, %then ], [ 3, %else ]
  %q = phi i4 [ %x, %then ], [ 3, %else ]
  call void @use.i4(i4 %p)
  ret i4 %q
}
define i1 @phi_of_branch_condition(i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %p = phi i1 [ false, %then ], [ true, %else ]
  ret i1 %p
}
define i4 @operation_into_choice.phi(i1 %c, i4 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %p = phi i4 [ 2, %then ], [ %x, %else ]
  %r = mul i4 %p, 3
  ret i4 %r
}
define i3 @select_into_phi(i1 %c, i1 %d, i3 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %p = phi i1 [ true, %then ], [ %d, %else ]
  %q = phi i3 [ %x, %then ], [ 2, %else ]
  %r = select i1 %p, i3 %q, i3 1
  ret i3 %r
}
define void @merge_stores(i1 %c, ptr %p, i8 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  store i8 %x, ptr %p
  br label %join
else:
  store i8 3, ptr %p
  br label %join
join:
  ret void
}
define i8 @narrow_phi(i2 %way, i2 %x, i2 %y) {
entry:
  switch i2 %way, label %join [ i2 0, label %first  i2 1, label %second ]
first:
  %a = zext i2 %x to i8
  br label %join
second:
  %b = zext i2 %y to i8
  br label %join
join:
  %p = phi i8 [ 3, %entry ], [ %a, %first ], [ %b, %second ]
  ret i8 %p
}
define void @unused_phi_cycle(i4 %limit) {
entry:
  br label %loop
loop:
  %unused = phi i4 [ 1, %entry ], [ %tripled, %loop ]
  %count = phi i4 [ 0, %entry ], [ %next, %loop ]
  %tripled = mul i4 %unused, 3
  %next = add i4 %count, 1
  %is_done = icmp eq i4 %next, %limit
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}
define i4 @select_by_path(i1 %c, i4 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @use.i4(i4 1)
  br label %join
join:
  %r = select i1 %c, i4 %x, i4 3
  ret i4 %r
}
