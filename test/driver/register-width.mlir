// A setting comes first, then the module's description, then the default.
// RUN: refold-opt %s --split-input-file --refold=sequence=refold_lower_reductions | FileCheck %s
// RUN: refold-opt %s --split-input-file --refold='sequence=refold_lower_reductions settings=register_bits=128' \
// RUN:   | FileCheck %s --check-prefix=SETTING --implicit-check-not='addi {{.*}}vector<{{(8|16)}}x'
// SETTING: arith.addi {{.*}} : vector<4xi32>

// CHECK-LABEL: func @by_default(
// CHECK: arith.addi {{.*}} : vector<8xi32>
func.func @by_default(%v: vector<2x64xi32>, %acc: vector<64xi32>) -> vector<64xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<2x64xi32> to vector<64xi32>
  return %0 : vector<64xi32>
}

// -----

module attributes {dlti.target_system_spec = #dlti.target_system_spec<
    "GPU" = #dlti.target_device_spec<"max_vector_op_width" = 64 : ui32>,
    "CPU" = #dlti.target_device_spec<"max_vector_op_width" = 512 : ui32>>} {
  // CHECK-LABEL: func @described(
  // CHECK: arith.addi {{.*}} : vector<16xi32>
  func.func @described(%v: vector<2x64xi32>, %acc: vector<64xi32>) -> vector<64xi32> {
    %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<2x64xi32> to vector<64xi32>
    return %0 : vector<64xi32>
  }
}
