// DEFINE: %{saturate} = superopt-opt %s -o /dev/null --remarks-filter-analyse=superopt \
// DEFINE:   --convert-to-rvsdg --convert-rvsdg-to-eqsat=fp=relaxed --eqsat-saturate
// RUN: %{saturate} 2>&1 | FileCheck %s
// RUN: %{saturate}=max-iterations=1 2>&1 | FileCheck %s --check-prefix=ITERATIONS
// RUN: %{saturate}=max-nodes=15 2>&1 | FileCheck %s --check-prefix=NODES

// CHECK: Function=selects | Classes=2, {{.*}} Stop=saturated
func.func @selects(%c: i1, %x: f32) -> f32 {
  %1 = arith.select %c, %x, %x : f32
  %2 = arith.select %c, %1, %1 : f32
  %3 = arith.select %c, %2, %2 : f32
  %4 = arith.select %c, %3, %3 : f32
  %5 = arith.select %c, %4, %4 : f32
  %6 = arith.select %c, %5, %5 : f32
  %7 = arith.select %c, %6, %6 : f32
  %8 = arith.select %c, %7, %7 : f32
  %9 = arith.select %c, %8, %8 : f32
  %10 = arith.select %c, %9, %9 : f32
  %11 = arith.select %c, %10, %10 : f32
  %12 = arith.select %c, %11, %11 : f32
  %13 = arith.select %c, %12, %12 : f32
  %14 = arith.select %c, %13, %13 : f32
  %15 = arith.select %c, %14, %14 : f32
  %16 = arith.select %c, %15, %15 : f32
  %17 = arith.select %c, %16, %16 : f32
  %18 = arith.select %c, %17, %17 : f32
  %19 = arith.select %c, %18, %18 : f32
  %20 = arith.select %c, %19, %19 : f32
  %21 = arith.select %c, %20, %20 : f32
  %22 = arith.select %c, %21, %21 : f32
  %23 = arith.select %c, %22, %22 : f32
  %24 = arith.select %c, %23, %23 : f32
  %25 = arith.select %c, %24, %24 : f32
  %26 = arith.select %c, %25, %25 : f32
  %27 = arith.select %c, %26, %26 : f32
  %28 = arith.select %c, %27, %27 : f32
  %29 = arith.select %c, %28, %28 : f32
  %30 = arith.select %c, %29, %29 : f32
  %31 = arith.select %c, %30, %30 : f32
  %32 = arith.select %c, %31, %31 : f32
  %33 = arith.select %c, %32, %32 : f32
  %34 = arith.select %c, %33, %33 : f32
  %35 = arith.select %c, %34, %34 : f32
  %36 = arith.select %c, %35, %35 : f32
  %37 = arith.select %c, %36, %36 : f32
  %38 = arith.select %c, %37, %37 : f32
  %39 = arith.select %c, %38, %38 : f32
  %40 = arith.select %c, %39, %39 : f32
  return %40 : f32
}

// CHECK: Function=cancelling {{.*}} Nodes={{[0-9]?[0-9]?[0-9]?[0-9]}},
// ITERATIONS: Function=cancelling {{.*}} Iterations=1, {{.*}} Stop="iteration limit"
// NODES: Function=cancelling {{.*}} Stop="node limit"
func.func @cancelling(%a: f32, %b: f32) -> f32 {
  // With a negation, this would count as deliberate rounding.
  %minus_one = arith.constant -1.0 : f32
  %0 = arith.mulf %a, %minus_one : f32
  %1 = arith.addf %b, %0 : f32
  %2 = arith.addf %a, %1 : f32
  return %2 : f32
}

// CHECK: Function=times_zero {{.*}} Stop=saturated
func.func @times_zero(%x: f32, %y: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.mulf %x, %zero : f32
  %1 = arith.mulf %0, %y : f32
  return %1 : f32
}

// CHECK: Function=integers {{.*}} Stop=saturated
func.func @integers(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.subi %b, %a : i32
  %1 = arith.addi %a, %0 : i32
  %2 = arith.muli %1, %zero : i32
  %3 = arith.muli %2, %a : i32
  return %3 : i32
}
