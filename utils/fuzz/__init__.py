"""Random programs, optimized and compared with their source under stock MLIR."""
