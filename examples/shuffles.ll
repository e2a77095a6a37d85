; The two shuffles that the README shows.

define <4 x double> @shuffle_of_splat(<4 x double> %v) {
  %splat = shufflevector <4 x double> %v, <4 x double> poison, <4 x i32> splat (i32 2)
  %r = shufflevector <4 x double> %splat, <4 x double> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  ret <4 x double> %r
}

define <4 x double> @two_sources(<4 x double> %a, <4 x double> %b) {
  %r = shufflevector <4 x double> %a, <4 x double> %b, <4 x i32> <i32 3, i32 0, i32 6, i32 5>
  ret <4 x double> %r
}
