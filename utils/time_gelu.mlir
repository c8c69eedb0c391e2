// demo.sh appends this to examples/gelu_ufunc.mlir and runs it with mlir-runner.
// It prints the nanoseconds of each of 51 calls on 300000 normal deviates.
func.func private @drand48() -> f64
func.func private @rtclock() -> f64
func.func private @printI64(i64)
func.func private @printNewline()

// Public, so that the stores to it cannot be dropped.
memref.global @output : memref<300000xf32> = uninitialized

func.func @time() {
  %length = arith.constant 300000 : index
  %x = memref.alloc(%length) : memref<?xf32>
  %output = memref.get_global @output : memref<300000xf32>
  %y = memref.cast %output : memref<300000xf32> to memref<?xf32>

  // The Box-Muller transform.
  linalg.map outs(%x : memref<?xf32>) (%old: f32) {
    %minusTwo = arith.constant -2.0 : f64
    %turn = arith.constant 6.283185307179586 : f64
    %u = func.call @drand48() : () -> f64
    %v = func.call @drand48() : () -> f64
    %log = math.log %u : f64
    %square = arith.mulf %minusTwo, %log : f64
    %radius = math.sqrt %square : f64
    %angle = arith.mulf %turn, %v : f64
    %cos = math.cos %angle : f64
    %normal = arith.mulf %radius, %cos : f64
    %narrow = arith.truncf %normal : f64 to f32
    linalg.yield %narrow : f32
  }

  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %calls = arith.constant 51 : index
  %billion = arith.constant 1.0e9 : f64
  scf.for %call = %zero to %calls step %one {
    %start = func.call @rtclock() : () -> f64
    func.call @main(%x, %y) : (memref<?xf32>, memref<?xf32>) -> ()
    %end = func.call @rtclock() : () -> f64
    %seconds = arith.subf %end, %start : f64
    %scaled = arith.mulf %seconds, %billion : f64
    %nanoseconds = arith.fptosi %scaled : f64 to i64
    func.call @printI64(%nanoseconds) : (i64) -> ()
    func.call @printNewline() : () -> ()
  }
  return
}
