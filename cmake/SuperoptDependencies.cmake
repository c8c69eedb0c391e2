# Defines Superopt::Dependencies, which is what the compiler's objects link to.
# The build and the installed package both read this, after find_package(MLIR).
#
# Two copies of MLIR in one process do not work, so MLIR_LINK_MLIR_DYLIB chooses
# between the shared library and the archives, as it does for MLIR's own
# mlir_target_link_libraries().

function(superopt_define_dependencies)
  find_library(MPFR_LIBRARY mpfr REQUIRED)
  find_library(GMP_LIBRARY gmp REQUIRED)

  if(MLIR_LINK_MLIR_DYLIB)
    set(mlir MLIR)
  else()
    set(mlir
      AffineDialect AffineToStandard AffineTransforms AffineUtils Analysis
      ArithDialect ArithToLLVM ArithTransforms ArithUtils AsmParser
      BufferizationDialect BufferizationToMemRef BufferizationTransforms
      BuiltinToLLVMIRTranslation ControlFlowDialect ControlFlowToLLVM
      ControlFlowToSCF ControlFlowTransforms DialectUtils FuncDialect
      FuncToLLVM GPUDialect GPUToLLVMIRTranslation GPUToNVVMTransforms
      IndexDialect IndexToLLVM IR LinalgDialect LinalgTransforms
      LLVMCommonConversion LLVMDialect LLVMToLLVMIRTranslation MathDialect
      MathToLLVM MemRefDialect MemRefToLLVM MemRefTransforms NVVMDialect
      NVVMTarget NVVMToLLVM NVVMToLLVMIRTranslation Pass Rewrite SCFDialect
      SCFToControlFlow SCFTransforms Support TargetLLVM TensorDialect
      TensorInferTypeOpInterfaceImpl TensorTransforms TensorUtils Transforms
      TransformUtils UBDialect UBToLLVM VectorDialect VectorToLLVM VectorToSCF
      VectorTransforms)
    list(TRANSFORM mlir PREPEND MLIR)
  endif()

  if(LLVM_LINK_LLVM_DYLIB)
    set(llvm LLVM)
  else()
    llvm_map_components_to_libnames(llvm
      Core NVPTXCodeGen NVPTXDesc NVPTXInfo Passes Support TargetParser
      nativecodegen)
  endif()

  add_library(Superopt::Dependencies INTERFACE IMPORTED GLOBAL)
  target_link_libraries(Superopt::Dependencies INTERFACE
    ${mlir} ${llvm} ${MPFR_LIBRARY} ${GMP_LIBRARY} Threads::Threads
    ${CMAKE_DL_LIBS})
  target_include_directories(Superopt::Dependencies INTERFACE
    ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
endfunction()

find_package(Threads REQUIRED)
if(NOT TARGET Superopt::Dependencies)
  superopt_define_dependencies()
endif()
