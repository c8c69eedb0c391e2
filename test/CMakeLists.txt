configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(Unit/lit.site.cfg.py.in Unit/lit.site.cfg.py @ONLY)

add_executable(superopt-capi-test CAPI/entry.c)
target_link_libraries(superopt-capi-test PRIVATE Superopt Threads::Threads)
