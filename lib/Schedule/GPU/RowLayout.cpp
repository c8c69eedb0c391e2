//===- RowLayout.cpp - How a GPU's threads share a reduction --------------===//

#include "RowLayout.h"
#include "../Maps.h"
#include "Launch.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::divideCeil;

static constexpr unsigned parallel = Reduction::parallel;
static constexpr unsigned reduced = Reduction::reduced;
/// For addresses, counters and the temporaries of a body.
static constexpr int64_t baseRegisters = 20;
/// Up to this length, a row is less than a thread should have in flight.
static constexpr int64_t maxShortLength = 16, maxShortRows = 8;
/// A shorter row would be mostly head and tail.
static constexpr int64_t minPeeledItems = 16;

static bool moves(const Nest &nest, unsigned stream, unsigned loop) {
  return nest.streams[stream].strides[loop].factor != 0;
}

//===----------------------------------------------------------------------===//
// RowKernel
//===----------------------------------------------------------------------===//

static RowKernel::Pass describePass(const RowKernel &kernel, unsigned number,
                                    llvm::BitVector &isSeen) {
  const Reduction &reduction = kernel.reduction;
  const Nest &nest = kernel.dense;
  RowKernel::Pass pass{reduction.getReductions(number), {}, {}};
  SmallVector<unsigned> work = reduction.getWork(number);
  for (unsigned stage : work) {
    double cost = getBodyCost(reduction.graph.stages[stage].op, kernel.target);
    pass.cost += cost;
    pass.newCost += isSeen[stage] ? 0 : cost;
    isSeen.set(stage);
  }
  for (auto [index, stream] : llvm::enumerate(nest.streams)) {
    const Stage &stage = reduction.graph.stages[stream.stage];
    if (!llvm::is_contained(work, stream.stage) ||
        llvm::none_of(nest.getLoops(reduced),
                      [&](unsigned loop) { return moves(nest, index, loop); }))
      continue;
    if (stage.reads(stream.operand) && !stage.sources[stream.operand] &&
        !llvm::is_contained(pass.loads, stream.twin))
      pass.loads.push_back(stream.twin);
    int64_t result = int64_t(stream.operand) - stage.op.getNumDpsInputs();
    if (number + 1 == reduction.numPasses && result >= 0 &&
        stage.isStored[result])
      pass.stores.push_back(stream.twin);
  }
  return pass;
}

static double countElements(const Nest &nest, unsigned stream) {
  double count = 1;
  for (auto [loop, size] : llvm::enumerate(nest.sizes))
    count *= moves(nest, stream, loop) ? double(size.guess()) : 1;
  return count;
}

RowKernel::RowKernel(Reduction analyzed, const Target &target)
    : target(target), reduction(std::move(analyzed)),
      dense(reduction.getNest(/*assumeContiguous=*/true)),
      strided(reduction.getNest(/*assumeContiguous=*/false)),
      online(OnlineSum::match(reduction)) {
  unsigned along = dense.getInnermost(reduced);
  auto getRank = [&](unsigned stream) {
    return std::pair(countElements(dense, stream) * getElementBytes(stream),
                     dense.streams[stream].strides[along] == 1);
  };
  llvm::BitVector isSeen(reduction.stages.size());
  DenseMap<unsigned, unsigned> numReads;
  for (unsigned number : llvm::seq(reduction.numPasses)) {
    Pass &pass = passes.emplace_back(describePass(*this, number, isSeen));
    for (unsigned stream : pass.loads)
      if (++numReads[stream] == 2)
        rereads.push_back(stream);
    for (unsigned stream : llvm::concat<unsigned>(pass.loads, pass.stores))
      if (!lead || getRank(stream) > getRank(*lead))
        lead = stream;
  }
  Type position =
      IntegerType::get(reduction.graph.stages[0].op.getContext(), 64);
  for (const Reduction::StageInfo &stage : reduction.stages) {
    partialBytes.emplace_back();
    if (stage.combiner)
      partialBytes.back() = llvm::map_to_vector<2>(
          stage.combiner->getTypes(position), getStorageBytes);
  }
  if (lead) {
    ArrayRef<Extent> strides = dense.streams[*lead].strides;
    int64_t across = std::abs(strides[dense.getInnermost(parallel)].guess());
    hasColumns = across && across < std::abs(strides[along].guess());
  }
}

unsigned RowKernel::getElementBytes(unsigned stream) const {
  return getStorageBytes(getElementTypeOrSelf(dense.streams[stream].memref));
}

bool RowKernel::isReread(unsigned pass, unsigned stream) const {
  return llvm::any_of(ArrayRef(passes).take_front(pass),
                      [&](const Pass &earlier) {
                        return llvm::is_contained(earlier.loads, stream);
                      });
}

int64_t RowKernel::getNaturalWidth() const {
  if (!lead)
    return 1;
  unsigned bytes = getElementBytes(*lead);
  for (const Pass &pass : passes)
    for (unsigned stream :
         llvm::concat<const unsigned>(pass.loads, pass.stores))
      if (countElements(dense, stream) >= countElements(dense, *lead))
        bytes = std::min(bytes, getElementBytes(stream));
  return Lanes::maxAlignment / bytes;
}

//===----------------------------------------------------------------------===//
// RowLayout
//===----------------------------------------------------------------------===//

StringRef RowPlan::findConflict() const {
  if (threads * groups < warpSize)
    return "threads times groups must be at least 32";
  if (isOnline && threads * cluster < OnlineSum::minThreads)
    return "threads times cluster must be at least 32";
  return {};
}

RowLayout::RowLayout(const RowKernel &kernel, const Nest &nest, RowPlan plan,
                     RowSizes guesses)
    : kernel(kernel), nest(nest), plan(plan),
      sizes(llvm::map_to_vector(nest.sizes, std::mem_fn(&Extent::guess))),
      laneLoop(nest.getInnermost(kernel.hasColumns ? parallel : reduced)) {
  // The innermost dynamic loop of a group makes up the count that is asked for.
  for (unsigned group : {parallel, reduced}) {
    int64_t count = group == parallel ? guesses.rows : guesses.length;
    if (!count)
      continue;
    for (unsigned loop : nest.getLoops(group))
      if (nest.sizes[loop].getConstant())
        count = divideCeil(count, std::max<int64_t>(sizes[loop], 1));
    for (unsigned loop : llvm::reverse(nest.getLoops(group)))
      if (!nest.sizes[loop].getConstant())
        sizes[loop] = std::exchange(count, 1);
  }
  chooseTile();
  while (!chooseAccesses())
    this->plan.width /= 2;
}

int64_t RowLayout::countDistinct(unsigned stream) const {
  int64_t count = 1;
  for (auto [loop, rows] : llvm::enumerate(tile))
    count *= moves(nest, stream, loop) ? rows : 1;
  return count;
}

/// Doubles the tile along the loop that saves the most bytes, while one does.
void RowLayout::chooseTile() {
  tile.assign(nest.getLoops(parallel).size(), 1);
  auto getBytesPerRow = [&] {
    int64_t bytes = 0;
    for (const RowKernel::Pass &pass : kernel.passes)
      for (unsigned stream : pass.loads)
        bytes += countDistinct(stream) * kernel.getElementBytes(stream);
    return double(bytes) / double(getTileRows());
  };
  while (getTileRows() < plan.tile) {
    double least = getBytesPerRow();
    SmallVector<int64_t> best = tile;
    for (auto [loop, rows] : llvm::enumerate(tile)) {
      llvm::SaveAndRestore trial(rows, std::clamp(sizes[loop], rows, 2 * rows));
      if (loop != laneLoop && getTileRows() <= plan.tile &&
          getBytesPerRow() < least) {
        least = getBytesPerRow();
        best = tile;
      }
    }
    if (std::exchange(tile, best) == best)
      break;
  }
  std::optional<int64_t> length = nest.getCount(reduced).getConstant();
  isTileSpread = plan.tile > 1 && getTileRows() == 1 && !kernel.hasColumns &&
                 kernel.passes.size() == 1 &&
                 length.value_or(0) <= maxShortLength;
  if (isTileSpread)
    tile.back() = std::clamp<int64_t>(sizes[tile.size() - 1], 1,
                                      std::min(plan.tile, maxShortRows));
}

namespace {
/// Ordered so that the least of several is their conjunction.
enum class Verdict : uint8_t { No, Maybe, Yes };
} // namespace

static Verdict isMultiple(const Extent &extent, int64_t divisor) {
  if (extent.factor % divisor == 0)
    return Verdict::Yes;
  return extent.getConstant() ? Verdict::No : Verdict::Maybe;
}

/// The elements to whose multiple a vector must be aligned.
static int64_t getAlignedElements(int64_t width, unsigned elementBytes) {
  return std::min<int64_t>(width, Lanes::maxAlignment / elementBytes);
}

/// Whether every step along another loop than `along` keeps the alignment.
static Verdict keepsAlignment(const Nest::Stream &stream, unsigned along,
                              int64_t elements) {
  Verdict verdict = Verdict::Yes;
  for (auto [loop, stride] : llvm::enumerate(stream.strides))
    if (loop != along)
      verdict = std::min(verdict, isMultiple(stride, elements));
  return verdict;
}

/// Returns false if the nest cannot have the plan's width.
bool RowLayout::chooseAccesses() {
  int64_t width = plan.width;
  Verdict fits = isMultiple(nest.sizes[laneLoop], width);
  bool areInPhase = true;
  accesses.assign(nest.streams.size(), {laneLoop});
  for (auto [number, stream] : llvm::enumerate(nest.streams)) {
    auto keeps = [&](unsigned loop, int64_t count) {
      return keepsAlignment(
          stream, loop,
          getAlignedElements(count, kernel.getElementBytes(number)));
    };
    if (stream.strides[laneLoop] == 1) {
      accesses[number] = {laneLoop, width, /*isAligned=*/true};
      fits = std::min(fits, keeps(laneLoop, width));
      areInPhase &=
          kernel.lead && stream.strides == nest.streams[*kernel.lead].strides;
      continue;
    }
    for (auto [loop, rows] : llvm::enumerate(tile))
      if (!isTileSpread && stream.strides[loop] == 1 &&
          moves(nest, number, laneLoop) && llvm::isPowerOf2_64(rows) &&
          keeps(loop, rows) == Verdict::Yes &&
          isMultiple(nest.sizes[loop], rows) == Verdict::Yes)
        accesses[number] = {unsigned(loop), rows, /*isAligned=*/true};
  }

  // Each row finds its own first aligned element, if that suits every stream
  // or there is no other way.
  bool canPeel = !kernel.hasColumns && nest.getLoops(reduced).size() == 1 &&
                 getTileRows() == 1 && plan.threads >= width && kernel.lead &&
                 nest.streams[*kernel.lead].strides[laneLoop] == 1 &&
                 nest.sizes[laneLoop].getConstant().value_or(INT64_MAX) >=
                     minPeeledItems * width;
  hasTail = canPeel &&
            (fits == Verdict::No || (fits == Verdict::Maybe && areInPhase));
  hasHead = hasTail && keepsAlignment(nest.streams[*kernel.lead], laneLoop,
                                      width) != Verdict::Yes;
  if (hasTail)
    for (auto [access, stream] : llvm::zip(accesses, nest.streams))
      access.isAligned &= stream.strides == nest.streams[*kernel.lead].strides;
  return hasTail || fits != Verdict::No;
}

Int superopt::createFitTest(ImplicitLocOpBuilder &builder,
                            const RowLayout &layout, const NestValues &values) {
  Int misfit(builder, builder.getI64Type(), 0);
  auto requireMultiple = [&](const Extent &extent, Value value, int64_t of) {
    if (!layout.hasTail && isMultiple(extent, of) != Verdict::Yes)
      misfit = misfit | (Int(builder, value) % of);
  };
  requireMultiple(layout.nest.sizes[layout.laneLoop],
                  values.sizes[layout.laneLoop], layout.plan.width);
  for (auto [number, access] : llvm::enumerate(layout.accesses)) {
    const Nest::Stream &stream = layout.nest.streams[number];
    if (!access.isAligned || access.width == 1 || stream.twin != number)
      continue;
    unsigned bytes = layout.kernel.getElementBytes(number);
    int64_t elements = getAlignedElements(access.width, bytes);
    Int address(builder, values.streams[number].address);
    misfit = misfit | (address % (elements * bytes));
    for (auto [loop, stride] : llvm::enumerate(values.streams[number].strides))
      if (loop != access.loop)
        requireMultiple(stream.strides[loop], stride, elements);
  }
  Int fits = misfit.eq(0) & values.isValid;
  if (layout.hasTail || layout.plan.isOnline) {
    int64_t least = layout.plan.isOnline ? OnlineSum::minLength : 1;
    fits = fits & !Int(builder, values.counts[reduced]).lt(least);
  }
  return fits;
}

bool RowLayout::isSerial(unsigned stage) const {
  return !kernel.reduction.stages[stage].combiner ||
         plan.onlyStage.value_or(stage) != stage;
}

int64_t RowLayout::getThreadsInWarp() const {
  int64_t room = kernel.hasColumns ? warpSize / plan.groups : warpSize;
  return std::clamp<int64_t>(room, 1, plan.threads);
}

/// The product of sizes that may be guesses, kept from overflowing.
static int64_t multiplySizes(int64_t lhs, int64_t rhs) {
  return int64_t(std::min(double(lhs) * double(rhs), 0x1p50));
}

int64_t RowLayout::countRowBlocks() const {
  int64_t groups = 1;
  for (auto [loop, rows] : llvm::enumerate(tile))
    groups = multiplySizes(
        groups, divideCeil(sizes[loop], loop == laneLoop ? plan.width : rows));
  return divideCeil(groups, plan.groups);
}

static int64_t countItems(const RowLayout &layout) {
  int64_t length = 1;
  for (unsigned loop : layout.nest.getLoops(reduced))
    length = multiplySizes(length, layout.sizes[loop]);
  return length / layout.getLanesAlong();
}

int64_t RowLayout::countParts() const {
  if (!plan.blocks)
    return plan.cluster;
  int64_t useful = divideCeil(countItems(*this), plan.threads * plan.unroll);
  int64_t wanted = plan.blocks / std::max<int64_t>(countRowBlocks(), 1);
  return std::max<int64_t>(std::min(wanted, useful), 1);
}

int64_t RowLayout::countItemsPerThread() const {
  return divideCeil(countItems(*this), plan.threads * countParts());
}

RowLayout RowLayout::getLastLayout(int64_t parts) const {
  constexpr int64_t enoughThreads = 256;
  RowLayout last = *this;
  last.plan.threads =
      std::clamp<int64_t>(llvm::PowerOf2Ceil(divideCeil(parts, gatherUnroll)),
                          divideCeil(warpSize, plan.groups),
                          std::max(plan.threads, enoughThreads / plan.groups));
  while (last.getResources().sharedBytes >
             Limits::get(kernel.target).sharedBytes &&
         last.plan.threads > plan.threads)
    last.plan.threads /= 2;
  return last;
}

int64_t superopt::getArrayBytes(unsigned elementBytes, int64_t count) {
  return llvm::alignTo(count * elementBytes, Lanes::maxAlignment);
}

int64_t RowLayout::getHeldBytes() const {
  int64_t bytes = 0;
  if (plan.holding == Holding::Shared)
    for (unsigned stream : kernel.rereads)
      bytes += multiplySizes(countItemsPerThread(),
                             getBlockThreads() * plan.width *
                                 kernel.getElementBytes(stream));
  return bytes;
}

Resources RowLayout::getResources() const {
  auto getWords = [](int64_t bytes) { return int64_t(divideCeil(bytes, 4)); };
  int64_t items = countItemsPerThread(), held = 0, most = 0;
  int64_t sharedBytes = getHeldBytes();
  bool isInRegisters = plan.holding == Holding::Registers;
  // What is held has been widened for arithmetic.
  if (isInRegisters)
    for (unsigned stream : kernel.rereads)
      held += (items * plan.width + hasHead + hasTail) *
              getWords(kernel.getElementBytes(stream));
  for (const RowKernel::Pass &pass : kernel.passes) {
    int64_t words = 0;
    for (unsigned stream : pass.loads)
      if (!isInRegisters || !llvm::is_contained(kernel.rereads, stream))
        words += std::min(items, isInRegisters ? 2 : plan.unroll) *
                 countDistinct(stream) *
                 getWords(kernel.getElementBytes(stream) *
                          (moves(nest, stream, laneLoop) ? plan.width : 1));
    for (unsigned stage : pass.reductions) {
      linalg::GenericOp op = kernel.reduction.graph.stages[stage].op;
      int64_t rows = getTileRows() * getLanesAcross();
      if (isSerial(stage)) {
        words += rows * op.getNumDpsInits();
        continue;
      }
      for (unsigned bytes : kernel.partialBytes[stage]) {
        words += rows * getWords(bytes);
        if (getWarps() > 1)
          sharedBytes += getArrayBytes(bytes, rows * getWarps() * plan.groups);
      }
    }
    most = std::max(most, words);
  }
  return {getBlockThreads(), baseRegisters + held + most, sharedBytes,
          plan.cluster};
}
