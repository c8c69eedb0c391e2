//===- EqSatOps.td - The eqsat dialect ------------------------------------===//

#ifndef SUPEROPT_DIALECT_EQSAT_IR_EQSATOPS_TD
#define SUPEROPT_DIALECT_EQSAT_IR_EQSATOPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/RegionKindInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def EqSat_Dialect : Dialect {
  let name = "eqsat";
  let cppNamespace = "::mlir::superopt::eqsat";
  let summary = "The written form of an e-graph";
  let description = [{
    One `eqsat.graph` holds the pure values of a function. Its regions and
    effects stay beside the graph as a fixed skeleton, together with the source
    of every value. Numbers tie the two: `eqsat.bind` gives a value of the
    skeleton to an `eqsat.leaf`, and `eqsat.use` takes the value of an
    `eqsat.root`.

    `convert-rvsdg-to-eqsat` creates these ops and `eqsat-extract` removes them.
  }];
  let useDefaultTypePrinterParser = 1;
}

def EqSat_Class : TypeDef<EqSat_Dialect, "Class"> {
  let mnemonic = "class";
  let summary = "A reference to an e-class";
}

class EqSat_Op<string mnemonic, list<Trait> traits = []>
    : Op<EqSat_Dialect, mnemonic, traits>;

//===----------------------------------------------------------------------===//
// The graph
//===----------------------------------------------------------------------===//

def EqSat_GraphOp : EqSat_Op<"graph",
    [IsolatedFromAbove] # GraphRegionNoTerminator.traits> {
  let summary = "An e-graph";
  let description = [{
    Holds classes, which may refer to one another in cycles, and roots.
    `assumed` names the user's rules among those that the graph rests on.

    ```mlir
    eqsat.graph {
      %x = eqsat.class f32 {
        eqsat.leaf 0
        eqsat.node "arith.mulf"(%x, %one)
      }
      %one = eqsat.class f32 {
        eqsat.constant 1.0 : f32
      }
      eqsat.root 0 = %x
    }
    ```
  }];
  let arguments = (ins OptionalAttr<StrArrayAttr>:$assumed);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "$bodyRegion attr-dict";
  let builders = [OpBuilder<(ins), [{ $_state.addRegion(); }]>];
  let hasRegionVerifier = 1;
}

def EqSat_ClassOp : EqSat_Op<"class",
    [HasParent<"GraphOp">, NoTerminator, SingleBlock]> {
  let summary = "A set of equal forms";
  let description = [{
    The nodes of a machine class give the same bits. Those of a `real` class
    give the same real number, and the type is the format and shape in which
    they would be computed. An op with several results is a class of `tuple`
    type. `by` names the rules that joined it with other classes, or that made
    it a constant. The `range` of a real class gives its least and greatest
    value, and then a NaN if it may be one.
  }];
  let arguments = (ins TypeAttr:$valueType, UnitAttr:$real,
                       OptionalAttr<StrArrayAttr>:$rules,
                       OptionalAttr<DenseF64ArrayAttr>:$range);
  let results = (outs EqSat_Class:$result);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    (`real` $real^)? $valueType $bodyRegion (`by` $rules^)? attr-dict
  }];
  let builders = [OpBuilder<(ins "Type":$valueType, "bool":$real), [{
    build($_builder, $_state, valueType, real, /*rules=*/nullptr,
          /*range=*/nullptr);
  }]>];
  let hasRegionVerifier = 1;
}

def EqSat_RootOp : EqSat_Op<"root", [HasParent<"GraphOp">]> {
  let summary = "A value that the skeleton uses";
  let description = [{
    `strict` has the bits of the source. `relaxed`, where the numerics allow
    it, is the same value computed through real classes.

    ```mlir
    eqsat.root 0 = %strict relaxed %rounded
    ```
  }];
  let arguments = (ins I32Attr:$id, EqSat_Class:$strict,
                       Optional<EqSat_Class>:$relaxed);
  let assemblyFormat = "$id `=` $strict (`relaxed` $relaxed^)? attr-dict";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

// The key of a node is its name, attributes and operands, and its class's type.
// The rules that made it are no part of the key.
class EqSat_NodeOp_Base<string mnemonic>
    : EqSat_Op<mnemonic, [HasParent<"ClassOp">]> {
  let hasVerifier = 1;
}

def EqSat_NodeOp : EqSat_NodeOp_Base<"node"> {
  let summary = "A pure op of any dialect, applied to classes";
  let description = [{
    `with` gives the op's properties, without flags that are `none`. The op's
    discardable attributes are the node's own. In a real class the op is exact,
    and its operands, sizes aside, are real too. `by` names the rules that put
    the node in its class.

    ```mlir
    eqsat.node "arith.cmpi"(%a, %b) with {predicate = 2 : i64}
    ```
  }];
  let arguments = (ins StrAttr:$opName, Variadic<EqSat_Class>:$children,
                       OptionalAttr<DictionaryAttr>:$opProperties,
                       OptionalAttr<StrArrayAttr>:$rules);
  let assemblyFormat = [{
    $opName `` `(` $children `)` (`with` $opProperties^)? (`by` $rules^)?
    attr-dict
  }];
  let builders = [OpBuilder<(ins "StringRef":$opName, "ValueRange":$children,
                                 "DictionaryAttr":$opProperties), [{
    build($_builder, $_state, opName, children, opProperties,
          /*rules=*/nullptr);
  }]>];
}

def EqSat_LeafOp : EqSat_NodeOp_Base<"leaf"> {
  let summary = "A value that the skeleton defines";
  let description = [{
    It is available wherever the `eqsat.bind` of the same number dominates.
    `in` gives the least and the greatest value of an integer, read as signed.

    ```mlir
    eqsat.leaf 0 in [0, 99]
    ```
  }];
  let arguments = (ins I32Attr:$id, OptionalAttr<DenseI64ArrayAttr>:$range);
  let assemblyFormat = "$id (`in` $range^)? attr-dict";
}

def EqSat_ConstantOp : EqSat_NodeOp_Base<"constant"> {
  let summary = "A machine constant";
  let description = [{
    In a class of vectors or tensors, every element has this value.
  }];
  let arguments = (ins TypedAttrInterface:$value);
  let assemblyFormat = "$value attr-dict";
}

def EqSat_RationalOp : EqSat_NodeOp_Base<"rational"> {
  let summary = "An exact real constant";
  let description = [{
    Extraction rounds it, once, to the type of its class.

    ```mlir
    eqsat.rational "-1/3"
    ```
  }];
  let arguments = (ins StrAttr:$value);
  let assemblyFormat = "$value attr-dict";
}

def EqSat_ProjectOp : EqSat_NodeOp_Base<"project"> {
  let summary = "One element of a tuple";
  let arguments = (ins EqSat_Class:$tuple, I32Attr:$index,
                       OptionalAttr<StrArrayAttr>:$rules);
  let assemblyFormat = "$tuple `[` $index `]` (`by` $rules^)? attr-dict";
  let builders = [OpBuilder<(ins "Value":$tuple, "uint32_t":$index), [{
    build($_builder, $_state, tuple, index, /*rules=*/nullptr);
  }]>];
}

def EqSat_LiftOp : EqSat_NodeOp_Base<"lift"> {
  let summary = "A machine value as an opaque real number";
  let description = [{
    A `finite` node stands for its class only where no NaN or infinity occurs,
    as `y` does for `(x + y) - x`. Extraction proposes forms with and without
    such nodes.
  }];
  let arguments = (ins EqSat_Class:$input, UnitAttr:$finite,
                       OptionalAttr<StrArrayAttr>:$rules);
  let assemblyFormat = "(`finite` $finite^)? $input (`by` $rules^)? attr-dict";
  let builders = [OpBuilder<(ins "Value":$input), [{
    $_state.addOperands(input);
  }]>];
}

def EqSat_RoundOp : EqSat_NodeOp_Base<"round"> {
  let summary = "Some machine evaluation of a real class";
  let description = [{
    Its bits depend on the form that is extracted, so no rule looks through it
    and it never joins the class of a strict value.
  }];
  let arguments = (ins EqSat_Class:$input);
  let assemblyFormat = "$input attr-dict";
}

//===----------------------------------------------------------------------===//
// The skeleton's side
//===----------------------------------------------------------------------===//

def EqSat_BindOp : EqSat_Op<"bind"> {
  let summary = "Gives a value to a leaf";
  let description = [{
    Its place is the leaf's scope.

    ```mlir
    eqsat.bind 0 = %x : f32
    ```
  }];
  let arguments = (ins I32Attr:$id, AnyType:$value);
  let assemblyFormat = "$id `=` $value attr-dict `:` type($value)";
}

def EqSat_UseOp : EqSat_Op<"use", [SameOperandsAndResultType]> {
  let summary = "Takes the value of a root";
  let description = [{
    `source` is the value as it was written. `rtol` and `atol` are the budget
    of a relaxed root.

    ```mlir
    %1 = eqsat.use 0 for %0 : f32
    ```
  }];
  let arguments = (ins I32Attr:$id, AnyType:$source,
                       OptionalAttr<F64Attr>:$rtol,
                       OptionalAttr<F64Attr>:$atol);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $id `for` $source (`rtol` $rtol^)? (`atol` $atol^)? attr-dict
    `:` type($source)
  }];
}

#endif // SUPEROPT_DIALECT_EQSAT_IR_EQSATOPS_TD
