// RUN: %check-rules %s tensor > %t

!t = tensor<?xf32>

// DECLINES: ExtractOfConcat: the read would split into more than 1024 branches
func.func @many_branches(%t: !t, %i: index) -> f32 {
  %0 = tensor.concat dim(0) %t, %t, %t, %t, %t, %t : (!t, !t, !t, !t, !t, !t) -> !t
  %1 = tensor.concat dim(0) %0, %0, %0, %0, %0, %0 : (!t, !t, !t, !t, !t, !t) -> !t
  %2 = tensor.concat dim(0) %1, %1, %1, %1, %1, %1 : (!t, !t, !t, !t, !t, !t) -> !t
  %3 = tensor.concat dim(0) %2, %2, %2, %2, %2 : (!t, !t, !t, !t, !t) -> !t
  %x = tensor.extract %3[%i] : !t
  return %x : f32
}

// Each concat of five parts takes three tests.
// DECLINES: ExtractOfConcat: the read would nest more than 32 tests
func.func @many_tests(%t: !t, %i: index) -> f32 {
  %0 = tensor.concat dim(0) %t, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %1 = tensor.concat dim(0) %0, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %2 = tensor.concat dim(0) %1, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %3 = tensor.concat dim(0) %2, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %4 = tensor.concat dim(0) %3, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %5 = tensor.concat dim(0) %4, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %6 = tensor.concat dim(0) %5, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %7 = tensor.concat dim(0) %6, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %8 = tensor.concat dim(0) %7, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %9 = tensor.concat dim(0) %8, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %10 = tensor.concat dim(0) %9, %t, %t, %t, %t : (!t, !t, !t, !t, !t) -> !t
  %x = tensor.extract %10[%i] : !t
  return %x : f32
}

// Both counts go by paths, of which there are 6 + 6 * 6 on each side of %1.
// DECLINES: ExtractOfConcat: over 32 readers would each go through over 32 views
func.func @crowded(%t: !t, %i: index) -> (f32, !t) {
  %0 = tensor.concat dim(0) %t, %t, %t, %t, %t, %t : (!t, !t, !t, !t, !t, !t) -> !t
  %1 = tensor.concat dim(0) %0, %0, %0, %0, %0, %0 : (!t, !t, !t, !t, !t, !t) -> !t
  %2 = tensor.concat dim(0) %1, %1, %1, %1, %1, %1 : (!t, !t, !t, !t, !t, !t) -> !t
  %3 = tensor.concat dim(0) %2, %2, %2, %2, %2, %2 : (!t, !t, !t, !t, !t, !t) -> !t
  %x = tensor.extract %1[%i] : !t
  return %x, %3 : f32, !t
}
