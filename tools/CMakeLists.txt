add_subdirectory(plugin)
add_subdirectory(superopt-egraph)
add_subdirectory(superopt-lsp-server)
add_subdirectory(superopt-opt)
