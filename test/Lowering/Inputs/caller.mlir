// The end of a module that holds the compiled functions of wrapper.mlir.

  memref.global "private" constant @data : memref<2x3xf32> = dense<[[1., 2., 3.], [4., 5., 6.]]>

  func.func private @callScale(%rows: index) {
    %data = memref.get_global @data : memref<2x3xf32>
    %pointer = memref.extract_aligned_pointer_as_index %data : memref<2x3xf32> -> index
    %address = arith.index_cast %pointer : index to i64
    %x = llvm.inttoptr %address : i64 to !llvm.ptr
    %n = arith.index_cast %rows : index to i64
    %0 = arith.constant 0 : i64
    %1 = arith.constant 1 : i64
    %2 = arith.constant 2 : i64
    %3 = arith.constant 3 : i64
    %k = arith.constant 2.0 : f32
    %both = llvm.call @scale(%x, %x, %0, %2, %3, %3, %1, %k, %x, %x, %0, %n, %3, %3, %1)
        : (!llvm.ptr, !llvm.ptr, i64, i64, i64, i64, i64, f32,
           !llvm.ptr, !llvm.ptr, i64, i64, i64, i64, i64)
        -> !llvm.struct<(i1, struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>)>
    %flag = llvm.extractvalue %both[0]
        : !llvm.struct<(i1, struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>)>
    %matrix = llvm.extractvalue %both[1]
        : !llvm.struct<(i1, struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>)>
    vector.print %flag : i1
    %slot = llvm.alloca %1 x !llvm.array<7 x i64> : (i64) -> !llvm.ptr
    llvm.store %matrix, %slot : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>, !llvm.ptr
    llvm.call @printMemrefF32(%2, %slot) : (i64, !llvm.ptr) -> ()
    return
  }

  func.func @caller() {
    %rows = arith.constant 2 : index
    call @callScale(%rows) : (index) -> ()
    return
  }

  func.func @misfit() {
    %rows = arith.constant 1 : index
    call @callScale(%rows) : (index) -> ()
    return
  }
}
