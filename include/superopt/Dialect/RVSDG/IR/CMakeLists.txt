superopt_tablegen(SuperoptRVSDGIncGen RVSDGOps.td
  RVSDGDialect.h.inc "-gen-dialect-decls -dialect=rvsdg"
  RVSDGDialect.cpp.inc "-gen-dialect-defs -dialect=rvsdg"
  RVSDGTypes.h.inc -gen-typedef-decls
  RVSDGTypes.cpp.inc -gen-typedef-defs
  RVSDGOps.h.inc -gen-op-decls
  RVSDGOps.cpp.inc -gen-op-defs)
