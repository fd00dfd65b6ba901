; An example is named after the fold that it shows.
define float @float_identity(float %x) {
  %r = fadd float %x, -0.0
  ret float %r
}
define float @float_negation(float %x, float %y) {
  %n = fneg float %y
  %r = fsub float %x, %n
  ret float %r
}
define float @float_negation.product(float %x) {
  %p = fmul float %x, 3.0
  %r = fneg float %p
  ret float %r
}
define double @exact_reciprocal(double %x) {
  %r = fdiv double %x, 4.0
  ret double %r
}
define i1 @float_compare(float %x) {
  %wide = fpext float %x to double
  %r = fcmp olt double %wide, 1.0
  ret i1 %r
}
define float @float_conversion(i4 %x) {
  %wide = zext i4 %x to i8
  %r = sitofp i8 %wide to float
  ret float %r
}
define i1 @class_test(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %r = fcmp ogt float %size, 0.0
  ret i1 %r
}
define i1 @class_test.infinity(double %x) {
  %r = fcmp olt double %x, 0x7FF0000000000000
  ret i1 %r
}
define float @float_intrinsic(float %x) {
  %n = fneg float %x
  %r = call float @llvm.fabs.f32(float %n)
  ret float %r
}
