superopt_tablegen(SuperoptEqSatIncGen EqSatOps.td
  EqSatDialect.h.inc -gen-dialect-decls
  EqSatDialect.cpp.inc -gen-dialect-defs
  EqSatTypes.h.inc -gen-typedef-decls
  EqSatTypes.cpp.inc -gen-typedef-defs
  EqSatOps.h.inc -gen-op-decls
  EqSatOps.cpp.inc -gen-op-defs)
