; An example is named after the fold that it shows.
@text = constant [4 x i8] c"abc\00"
@primes = constant [6 x i8] c"\02\03\05\07\0B\0D"
declare void @keep(ptr)
declare ptr @same(ptr)
declare i64 @strlen(ptr)

define i32 @forward_to_load(ptr %p, i32 %x) {
  %next = getelementptr i8, ptr %p, i64 4
  store i32 %x, ptr %p
  store i32 7, ptr %next
  %r = load i32, ptr %p
  ret i32 %r
}
define i16 @forward_to_load.memset(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 12, i1 false)
  %r = load i16, ptr %p
  ret i16 %r
}
define float @load_as_used(ptr %p) {
  %bits = load i32, ptr %p
  %r = bitcast i32 %bits to float
  ret float %r
}
define i8 @load_of_select(i1 %c, ptr %p) {
  %at = select i1 %c, ptr %p, ptr null
  %r = load i8, ptr %at
  ret i8 %r
}
define void @idle_store(ptr %p) {
  store i32 poison, ptr %p
  ret void
}
define void @overwritten_store(ptr %p, ptr %q, i32 %x) {
  store i32 2, ptr %q
  store i32 1, ptr %p
  store i32 %x, ptr %p
  ret void
}
define void @overwritten_store.put_back(ptr %p) {
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  ret void
}
define void @store_as_given(ptr %p, float %x) {
  %bits = bitcast float %x to i32
  store i32 %bits, ptr %p
  ret void
}
define void @fixed_size_alloca() {
  %slot = alloca i32, i32 3
  call void @keep(ptr nonnull %slot)
  ret void
}
define void @unread_allocation(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  ret void
}
define void @intrinsic_call(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)
  ret void
}
define i64 @library_call() {
  %r = call i64 @strlen(ptr @text)
  ret i64 %r
}
define void @non_null_arguments() {
  call void @keep(ptr @text)
  ret void
}
define ptr @returned_argument(ptr %p) {
  %r = call ptr @same(ptr returned %p)
  ret ptr %r
}
define void @call_without_unwinding(ptr %p) nounwind {
  call void @keep(ptr %p)
  ret void
}
define i1 @compare_table_entry(i64 %i) {
  %at = getelementptr inbounds i8, ptr @primes, i64 %i
  %prime = load i8, ptr %at
  %r = icmp eq i8 %prime, 5
  ret i1 %r
}
