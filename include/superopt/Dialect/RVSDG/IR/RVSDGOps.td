//===- RVSDGOps.td - The rvsdg dialect ------------------------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_RVSDGOPS_TD
#define SUPEROPT_DIALECT_RVSDG_IR_RVSDGOPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributes.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def RVSDG_Dialect : Dialect {
  let name = "rvsdg";
  let cppNamespace = "::mlir::superopt::rvsdg";
  let summary = "Control flow as regions, effects as state edges";
  let description = [{
    A regionalized value state dependence graph. Pure ops of any dialect appear
    as they are. Everything else sits on a chain of `!rvsdg.state` values that
    starts at the first argument of each region and ends at its terminator.
    Regions capture outer values.

    `convert-to-rvsdg` creates these ops and `convert-rvsdg-to-scf` removes
    them.
  }];
  let useDefaultTypePrinterParser = 1;
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def RVSDG_State : TypeDef<RVSDG_Dialect, "State"> {
  let mnemonic = "state";
  let summary = "The state of the world between two effects";
  let description = [{
    A state is used exactly once, in the block that defines it, so the effects
    of a region form one chain.
  }];
}

class RVSDG_Op<string mnemonic, list<Trait> traits = []>
    : Op<RVSDG_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

// AffineScope keeps the affine ops that pass through valid on the way.
class RVSDG_RegionOp<string mnemonic, list<Trait> traits = []>
    : RVSDG_Op<mnemonic, traits # [AffineScope]> {
  let hasVerifier = 0;
  let hasRegionVerifier = 1;
}

def RVSDG_LambdaOp : RVSDG_RegionOp<"lambda", [RecursiveMemoryEffects]> {
  let summary = "The body of a function, or of a block";
  let description = [{
    Opens the state chain and captures the arguments of the function around it.
    The function op itself stays, so any function-like op can be optimized and
    functions run in parallel. A block that cannot be structured, or that
    belongs to an op that is not modelled, holds a lambda and its terminator.

    The optional `original` region is the body as the user wrote it. A pass
    that finds a gain erases it; if it survives, the export restores it.
    `linalg` says that elementwise ops on tensors came from `linalg` ops and
    leave as such. `settled` says that the body was extracted from an e-graph
    and has not changed since.

    ```mlir
    %r = rvsdg.lambda -> f32 {
    ^bb0(%s: !rvsdg.state):
      %0 = arith.mulf %x, %x : f32
      rvsdg.yield %s, %0 : !rvsdg.state, f32
    }
    ```
  }];
  let arguments = (ins UnitAttr:$linalg, UnitAttr:$settled);
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$body, AnyRegion:$original);
  let assemblyFormat = [{
    (`linalg` $linalg^)? (`settled` $settled^)? (`->` type($outputs)^)? $body
    (`original` $original^)? attr-dict
  }];
  let extraClassDeclaration = [{
    /// Records that the body is now better than what the user wrote.
    void markImproved();
  }];
}

def RVSDG_GammaOp : RVSDG_RegionOp<"gamma"> {
  let summary = "A branch";
  let description = [{
    Runs one arm. An `i1` predicate picks the first of two arms when it is
    true. An `index` predicate picks the arm of the equal entry of `cases`, or
    else the last.

    ```mlir
    %s1, %r = rvsdg.gamma %s, %p : i1 -> f32 {
    ^bb0(%t: !rvsdg.state):
      rvsdg.yield %t, %a : !rvsdg.state, f32
    }, {
    ^bb0(%t: !rvsdg.state):
      rvsdg.yield %t, %b : !rvsdg.state, f32
    }
    ```
  }];
  let arguments = (ins RVSDG_State:$state, AnyTypeOf<[I1, Index]>:$predicate,
                       OptionalAttr<DenseI64ArrayAttr>:$cases);
  let results = (outs RVSDG_State:$next, Variadic<AnyType>:$outputs);
  let regions = (region VariadicRegion<SizedRegion<1>>:$arms);
  let assemblyFormat = [{
    $state `,` $predicate (`cases` $cases^)? `:` type($predicate)
    (`->` type($outputs)^)? $arms attr-dict
  }];
}

def RVSDG_ThetaOp : RVSDG_RegionOp<"theta"> {
  let summary = "A loop that may not end";
  let description = [{
    `test` takes the carried values and yields a condition and the values to
    pass on: to `body` while the condition holds, else to the results. `body`
    yields the next carried values.

    ```mlir
    %s1, %r = rvsdg.theta %s carry(%x : i32) -> i32 test {
    ^bb0(%t: !rvsdg.state, %v: i32):
      %c = arith.cmpi slt, %v, %n : i32
      rvsdg.yield %t, %c, %v : !rvsdg.state, i1, i32
    } body {
    ^bb0(%t: !rvsdg.state, %v: i32):
      %w = arith.addi %v, %v : i32
      rvsdg.yield %t, %w : !rvsdg.state, i32
    }
    ```
  }];
  let arguments = (ins RVSDG_State:$state, Variadic<AnyType>:$inits);
  let results = (outs RVSDG_State:$next, Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$test, SizedRegion<1>:$body);
  let assemblyFormat = [{
    $state (`carry` `(` $inits^ `:` type($inits) `)`)? (`->` type($outputs)^)?
    `test` $test `body` $body attr-dict
  }];
}

def RVSDG_ForOp : RVSDG_RegionOp<"for",
    [AllTypesMatch<["lowerBound", "upperBound", "step"]>]> {
  let summary = "A counted loop";
  let description = [{
    Counts as `scf.for` does. The body takes the state, the counter and the
    carried values.

    An `affine` loop was an `affine.for`, and leaves as one. A bound that is
    not a constant keeps its map in an `affine.max` or `affine.min`.

    ```mlir
    %s1, %r = rvsdg.for %s, %lb to %ub step %c1 : index
        carry(%x : f32) -> f32 {
    ^bb0(%t: !rvsdg.state, %i: index, %v: f32):
      %w = arith.mulf %v, %x : f32
      rvsdg.yield %t, %w : !rvsdg.state, f32
    }
    ```
  }];
  let arguments = (ins RVSDG_State:$state,
                       AnySignlessIntegerOrIndex:$lowerBound,
                       AnySignlessIntegerOrIndex:$upperBound,
                       AnySignlessIntegerOrIndex:$step,
                       Variadic<AnyType>:$inits, UnitAttr:$unsignedCmp,
                       UnitAttr:$affine);
  let results = (outs RVSDG_State:$next, Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    (`affine` $affine^)? (`unsigned` $unsignedCmp^)? $state `,`
    $lowerBound `to` $upperBound `step` $step `:` type($step)
    (`carry` `(` $inits^ `:` type($inits) `)`)? (`->` type($outputs)^)?
    $body attr-dict
  }];
  let extraClassDeclaration = [{
    Value getCounter() { return getBody().getArgument(1); }
    /// The number of trips, if constants fix it.
    std::optional<uint64_t> getTripCount();
  }];
}

def RVSDG_EffectOp : RVSDG_RegionOp<"effect"> {
  let summary = "Puts one op on the state chain";
  let description = [{
    Holds an op that has effects, may trap or is unknown.

    ```mlir
    %s1, %v = rvsdg.effect %s -> f32 {
      %0 = memref.load %m[%i] : memref<?xf32>
      rvsdg.yield %0 : f32
    }
    ```
  }];
  let arguments = (ins RVSDG_State:$state);
  let results = (outs RVSDG_State:$next, Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$state (`->` type($outputs)^)? $body attr-dict";
  let extraClassDeclaration = [{
    Operation *getPayload() { return &getBody().front().front(); }
  }];
}

def RVSDG_YieldOp : RVSDG_Op<"yield", [Pure, Terminator,
    ParentOneOf<["LambdaOp", "GammaOp", "ThetaOp", "ForOp", "EffectOp"]>]> {
  let summary = "Ends a region";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 0;
}

def RVSDG_ViewOp : RVSDG_Op<"view", [Pure]> {
  let summary = "Broadcasts or transposes a scalar or a tensor";
  let description = [{
    The result at index `i` is the source at `map(i)`. Each result of the map
    is a dimension, used once, or the constant 0. `sizes` are the result's
    dynamic sizes.

    ```mlir
    %0 = rvsdg.view %row by (i, j) -> (j) sizes(%n)
        : tensor<8xf32> to tensor<?x8xf32>
    ```
  }];
  let arguments = (ins AnyType:$source, Variadic<Index>:$sizes,
                       AffineMapAttr:$map);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $source `by` custom<BareMap>($map) (`sizes` `(` $sizes^ `)`)? attr-dict
    `:` type($source) `to` type($result)
  }];
  let extraClassDeclaration = [{
    /// Whether a view can index its source by `map`.
    static bool isValidMap(AffineMap map);
  }];
}

def RVSDG_ReduceOp : RVSDG_Op<"reduce", [Pure]> {
  let summary = "Combines the elements of a tensor along some dimensions";
  let description = [{
    The result has the other dimensions of the source, in their order. Each
    element combines its `init` with the source's elements, in any order.
    `combiner` names an associative and commutative `arith` op. `init` has the
    type of the result, or is a scalar that serves every element. A 16-bit sum
    accumulates in f32 and is rounded once.

    ```mlir
    %0 = rvsdg.reduce "arith.addf" %x over [1] from %zero
        : tensor<4x8xf32>, f32 to tensor<4xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$source, AnyType:$init,
                       StrAttr:$combiner, DenseI64ArrayAttr:$dimensions);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $combiner $source `over` $dimensions `from` $init attr-dict
    `:` type($source) `,` type($init) `to` type($result)
  }];
  let extraClassDeclaration = [{
    /// Whether the op `name` can combine elements of `type`.
    static bool isCombiner(StringRef name, Type type);
    /// From the source's dimensions to the result's.
    AffineMap getResultMap();
  }];
}

def RVSDG_ContractOp : RVSDG_Op<"contract", [Pure]> {
  let summary = "A sum of products of two tensors";
  let description = [{
    The maps lead from the loops to the operands, and use no loop twice. The
    first loops are the result's dimensions, each of which some operand has. The
    others, one or more, are summed: both operands have them, and `lhs` has them
    in order. So equal contractions of two operands are written alike.

    Elements are extended to the result's type (integers as signed), multiplied
    and added to `init` in any order, with or without fused multiply-adds.
    `init` has the type of the result, or is a scalar that serves every element.
    A 16-bit result accumulates in f32 and is rounded once.

    ```mlir
    %0 = rvsdg.contract %a by (m, n, k) -> (m, k), %b by (m, n, k) -> (k, n)
        from %zero : tensor<4x8xf16>, tensor<8x2xf16>, f32 to tensor<4x2xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$lhs, AnyRankedTensor:$rhs,
                       AnyType:$init, AffineMapAttr:$lhsMap,
                       AffineMapAttr:$rhsMap);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $lhs `by` custom<BareMap>($lhsMap) `,` $rhs `by` custom<BareMap>($rhsMap)
    `from` $init attr-dict
    `:` type($lhs) `,` type($rhs) `,` type($init) `to` type($result)
  }];
  let extraClassDeclaration = [{
    /// Whether these are the maps of a contraction whose result has `rank`.
    static bool areValidMaps(AffineMap lhs, AffineMap rhs, unsigned rank);
    /// Whether a contraction can extend elements of type `from` to `to`.
    static bool canExtend(Type from, Type to);
    /// From the loops to the result's dimensions.
    AffineMap getResultMap();
  }];
}

def RVSDG_ReadOp : RVSDG_Op<"read"> {
  let summary = "The contents of a buffer, as a tensor";
  let description = [{
    ```mlir
    %s1, %t = rvsdg.read %s, %m : memref<?xf32> -> tensor<?xf32>
    ```
  }];
  let arguments = (ins RVSDG_State:$state, AnyMemRef:$buffer);
  let results = (outs RVSDG_State:$next, AnyRankedTensor:$value);
  let assemblyFormat = [{
    $state `,` $buffer attr-dict `:` type($buffer) `->` type($value)
  }];
}

def RVSDG_WriteOp : RVSDG_Op<"write", [SameVariadicOperandSize]> {
  let summary = "Stores tensors of one shape into buffers";
  let description = [{
    ```mlir
    %s1 = rvsdg.write %s, %t into %m : tensor<?xf32> into memref<?xf32>
    ```
  }];
  let arguments = (ins RVSDG_State:$state, Variadic<AnyRankedTensor>:$values,
                       Variadic<AnyMemRef>:$buffers);
  let results = (outs RVSDG_State:$next);
  let assemblyFormat = [{
    $state `,` $values `into` $buffers attr-dict
    `:` type($values) `into` type($buffers)
  }];
}

#endif // SUPEROPT_DIALECT_RVSDG_IR_RVSDGOPS_TD
