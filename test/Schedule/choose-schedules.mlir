// RUN: superopt-opt %s --superopt-generalize --superopt-choose-schedules=target=sm_90a | FileCheck %s --check-prefix=GPU
// RUN: superopt-opt %s --superopt-generalize --superopt-choose-schedules=target=x86-64-v4 | FileCheck %s --check-prefix=CPU
// RUN: superopt-opt %s --superopt-generalize --superopt-choose-schedules="target=sm_90a sketch=map{threads=96,width=1}" \
// RUN:   | FileCheck %s --check-prefix=FORCED

// A printed schedule replays to the same code, whatever the heuristic would say.
// RUN: superopt-opt %s --superopt-generalize --superopt-choose-schedules="target=sm_90a sketch=map{unroll=3}" > %t.chosen
// RUN: superopt-opt %s --superopt-generalize --superopt-choose-schedules="target=sm_90a sketch=map{unroll=3}" \
// RUN:   --superopt-apply-schedules=target=sm_90a > %t.direct
// RUN: superopt-opt %t.chosen --superopt-choose-schedules=target=sm_90a --superopt-apply-schedules=target=sm_90a \
// RUN:   | diff - %t.direct

// DEFINE: %{fail} = not superopt-opt %s --superopt-generalize
// RUN: %{fail} --superopt-choose-schedules="sketch=map{width=}" 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: %{fail} --superopt-choose-schedules="sketch=tile" 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: %{fail} --superopt-choose-schedules="sketch=map{threads=64}" 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: %{fail} --superopt-choose-schedules="sketch=map{width=3}" 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: %{fail} --superopt-choose-schedules="schedule-rules=tile,fold" 2>&1 | FileCheck %s --check-prefix=RULE
// RUN: sed 's/kernel {/kernel schedule<map> {/' %s | not superopt-opt --superopt-generalize --superopt-apply-schedules 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LACKS

// SYNTAX: error: sketch must be NAME or NAME{DECISION=N,...}
// NAME: error: no sketch named 'tile' fits a kernel; these do: map
// UNKNOWN: error: sketch 'map' has no decision 'threads' here; it has grain, width, unroll
// RANGE: error: decision 'width' must be one of 1, 2, 4, 8, 16, 32, 64, not 3
// RULE: error: there is no schedule rule 'fold'; the rules are inline, cross-thread,
// LACKS: error: the schedule lacks decision 'grain'

func.func @f(%large: memref<?xbf16>, %small: memref<7680xf32>) {
  // GPU: superopt.kernel schedule<map, threads = 256, unroll = 1, width = 8>
  // CPU: superopt.kernel schedule<map, grain = {{[0-9]+}}, unroll = 4, width = 16>
  // FORCED: superopt.kernel schedule<map, threads = 96, unroll = 1, width = 1>
  superopt.kernel {
    linalg.negf ins(%large : memref<?xbf16>) outs(%large : memref<?xbf16>)
  }
  // GPU: superopt.kernel schedule<map, threads = 128, unroll = 1, width = 1>
  // CPU: superopt.kernel
  // FORCED: superopt.kernel
  superopt.kernel {
    linalg.negf ins(%small : memref<7680xf32>) outs(%small : memref<7680xf32>)
  }
  // GPU: superopt.kernel schedule<map, {{.*}} width = 2>
  // CPU: superopt.kernel schedule<map, {{.*}} width = 2>
  // FORCED: superopt.kernel schedule<map, threads = 96, unroll = 1, width = 2>
  superopt.kernel schedule<map, width = 2> {
    linalg.negf ins(%large : memref<?xbf16>) outs(%large : memref<?xbf16>)
  }
  return
}
