; An example is named after the fold that it shows.
declare void @use.i1(i1)

define i4 @branch(i1 %c) {
entry:
  %not = xor i1 %c, true
  br i1 %not, label %then, label %else
then:
  ret i4 1
else:
  ret i4 2
}
define i1 @branch.dominated_use(i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  call void @use.i1(i1 %c)
  ret i1 false
else:
  ret i1 %c
}
define i4 @switch(i4 %x) {
entry:
  %moved = add i4 %x, 2
  switch i4 %moved, label %other [ i4 1, label %one  i4 5, label %five ]
one:
  ret i4 1
five:
  ret i4 5
other:
  ret i4 0
}
define i4 @switch.narrower(i8 %x) {
entry:
  %high = lshr i8 %x, 4
  switch i8 %high, label %other [ i8 1, label %one  i8 9, label %nine ]
one:
  ret i4 1
nine:
  ret i4 5
other:
  ret i4 0
}
define i1 @narrow_by_branch(i4 %x) {
entry:
  %small = icmp ult i4 %x, 6
  br i1 %small, label %then, label %else
then:
  %r = icmp ugt i4 %x, 4
  ret i1 %r
else:
  ret i1 false
}
define void @before_unreachable(ptr %p) {
  store i8 1, ptr %p
  unreachable
}
define i1 @intrinsic_call.assume(i4 %x, i4 %y) {
  %a = icmp ult i4 %x, 6
  %b = icmp sgt i4 %y, 2
  %both = and i1 %a, %b
  call void @llvm.assume(i1 %both)
  %r = icmp slt i4 %y, 0
  ret i1 %r
}
define i4 @invert_whole_test(i1 %c, i4 %x) {
entry:
  %not = xor i1 %c, true
  %small = icmp ult i4 %x, 3
  %both = select i1 %not, i1 %small, i1 false
  br i1 %both, label %then, label %else
then:
  ret i4 1
else:
  ret i4 2
}
