set(has_plugin False)
if(TARGET SuperoptPlugin)
  set(has_plugin True)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(Unit/lit.site.cfg.py.in Unit/lit.site.cfg.py @ONLY)

add_executable(superopt-capi-test CAPI/entry.c)
target_link_libraries(superopt-capi-test PRIVATE Superopt Threads::Threads)

add_custom_target(superopt-reference
  COMMAND python3 ${PROJECT_SOURCE_DIR}/utils/reference.py
    ${PROJECT_SOURCE_DIR}/docs/reference
    --tblgen $<TARGET_FILE:mlir-tblgen> --include ${MLIR_INCLUDE_DIRS}
  COMMENT "Updating docs/reference" VERBATIM)
