superopt_tablegen(SuperoptIncGen SuperoptOps.td
  SuperoptDialect.h.inc -gen-dialect-decls
  SuperoptDialect.cpp.inc -gen-dialect-defs
  SuperoptEnums.h.inc -gen-enum-decls
  SuperoptEnums.cpp.inc -gen-enum-defs
  SuperoptAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=superopt"
  SuperoptAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=superopt"
  SuperoptOps.h.inc -gen-op-decls
  SuperoptOps.cpp.inc -gen-op-defs)
superopt_tablegen(SuperoptDeviceIncGen DeviceOps.td
  DeviceEnums.h.inc -gen-enum-decls
  DeviceEnums.cpp.inc -gen-enum-defs
  DeviceOps.h.inc -gen-op-decls
  DeviceOps.cpp.inc -gen-op-defs)
