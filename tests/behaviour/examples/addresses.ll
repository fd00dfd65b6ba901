; An example is named after the fold that it shows.
@table = global [8 x i8] zeroinitializer
@other = global [8 x i8] zeroinitializer

define ptr @idle_gep(ptr %p) {
  %r = getelementptr i32, ptr %p, i64 0
  ret ptr %r
}
define ptr @resize_indices(ptr %p, i8 %i) {
  %r = getelementptr inbounds i32, ptr %p, i8 %i
  ret ptr %r
}
define ptr @gep_to_bytes(ptr %p) {
  %r = getelementptr inbounds { i8, i32 }, ptr %p, i64 1, i32 1
  ret ptr %r
}
define ptr @split_gep(ptr %p, i64 %i, i64 %j) {
  %r = getelementptr inbounds [3 x i16], ptr %p, i64 %i, i64 %j
  ret ptr %r
}
define ptr @merge_geps(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 6
  %r = getelementptr inbounds i8, ptr %q, i64 -2
  ret ptr %r
}
define ptr @merge_geps.across_an_index(ptr %p, i64 %i) {
  %a = getelementptr nuw i8, ptr %p, i64 6
  %b = getelementptr nuw i16, ptr %a, i64 %i
  %r = getelementptr nuw i8, ptr %b, i64 2
  ret ptr %r
}
define ptr @split_index(ptr %p, i64 %i) {
  %next = add nsw i64 %i, 1
  %r = getelementptr inbounds i16, ptr %p, i64 %next
  ret ptr %r
}
define ptr @split_index.unscaled(ptr %p, i64 %bytes) {
  %i = ashr exact i64 %bytes, 2
  %r = getelementptr inbounds i32, ptr %p, i64 %i
  ret ptr %r
}
define ptr @gep_of_choice(i1 %c) {
  %base = select i1 %c, ptr @table, ptr @other
  %r = getelementptr inbounds i8, ptr %base, i64 3
  ret ptr %r
}
define ptr @gep_flags(ptr %p) {
  %r = getelementptr inbounds i8, ptr %p, i64 3
  ret ptr %r
}
define i64 @pointer_difference(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %end = ptrtoint ptr %q to i64
  %start = ptrtoint ptr %p to i64
  %r = sub i64 %end, %start
  ret i64 %r
}
define i1 @compare_addresses(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  %r = icmp ult ptr %a, %b
  ret i1 %r
}
define i32 @pointer_cast(ptr %p) {
  %r = ptrtoint ptr %p to i32
  ret i32 %r
}
define ptr @cancel_offsets(ptr %p, i64 %i, i64 %j) {
  %q = getelementptr i16, ptr %p, i64 %i
  %rest = sub i64 %j, %i
  %r = getelementptr i16, ptr %q, i64 %rest
  ret ptr %r
}
define i64 @gep_by_distance(ptr %p, ptr %q) {
  %end = ptrtoint ptr %q to i64
  %start = ptrtoint ptr %p to i64
  %distance = sub i64 %end, %start
  %same = getelementptr i8, ptr %p, i64 %distance
  %r = ptrtoint ptr %same to i64
  ret i64 %r
}
define ptr @select_index_instead(i1 %c, ptr %p, i64 %i) {
  %q = getelementptr inbounds i16, ptr %p, i64 %i
  %r = select i1 %c, ptr %q, ptr %p
  ret ptr %r
}
