superopt_add_library(SuperoptLspMain superopt-lsp-server.cpp)
add_executable(superopt-lsp-server)
superopt_link(superopt-lsp-server SuperoptLspMain)
