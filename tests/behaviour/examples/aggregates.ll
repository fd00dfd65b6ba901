; An example is named after the fold that it shows.
define i8 @extract_inserted({ i8, i8 } %pair, i8 %x) {
  %changed = insertvalue { i8, i8 } %pair, i8 %x, 1
  %r = extractvalue { i8, i8 } %changed, 1
  ret i8 %r
}
define { i8, i8 } @rebuilt_aggregate({ i8, i8 } %pair) {
  %x = extractvalue { i8, i8 } %pair, 0
  %y = extractvalue { i8, i8 } %pair, 1
  %half = insertvalue { i8, i8 } poison, i8 %x, 0
  %r = insertvalue { i8, i8 } %half, i8 %y, 1
  ret { i8, i8 } %r
}
define <2 x i16> @redundant_bitcast(i32 %x) {
  %bytes = bitcast i32 %x to <4 x i8>
  %r = bitcast <4 x i8> %bytes to <2 x i16>
  ret <2 x i16> %r
}
define i8 @widen_lane_index(<2 x i8> %v) {
  %r = extractelement <2 x i8> %v, i32 1
  ret i8 %r
}
define i8 @known_lane(<2 x i8> %v, i8 %x) {
  %changed = insertelement <2 x i8> %v, i8 %x, i64 0
  %r = extractelement <2 x i8> %changed, i64 1
  ret i8 %r
}
define <2 x i8> @splat_from_inserts(i8 %x) {
  %half = insertelement <2 x i8> poison, i8 %x, i64 0
  %r = insertelement <2 x i8> %half, i8 %x, i64 1
  ret <2 x i8> %r
}
define <2 x i8> @unused_shuffle_input(<2 x i8> %v, <2 x i8> %w) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> %r
}
