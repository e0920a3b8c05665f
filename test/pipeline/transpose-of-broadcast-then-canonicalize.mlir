// RUN: %every-pipeline %s

// Stock canonicalization reorders a shape_cast of a broadcast, so the rules must not build one.
// PRINTS: ( ( ( 1, 10 ), ( 1, 10 ) ) )
func.func @subject(%x: vector<2x1xi32>) -> vector<1x2x2xi32> {
  %b = vector.broadcast %x : vector<2x1xi32> to vector<2x2x1xi32>
  %t = vector.transpose %b, [2, 0, 1] : vector<2x2x1xi32> to vector<1x2x2xi32>
  return %t : vector<1x2x2xi32>
}
func.func @main() {
  %x = arith.constant dense<[[1], [10]]> : vector<2x1xi32>
  %r = call @subject(%x) : (vector<2x1xi32>) -> vector<1x2x2xi32>
  vector.print %r : vector<1x2x2xi32>
  return
}
