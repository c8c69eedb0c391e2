superopt_tablegen(SuperoptIncGen SuperoptOps.td
  SuperoptDialect.h.inc -gen-dialect-decls
  SuperoptDialect.cpp.inc -gen-dialect-defs
  SuperoptOps.h.inc -gen-op-decls
  SuperoptOps.cpp.inc -gen-op-defs)
