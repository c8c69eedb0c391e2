//===- Tape.h - From cones of pure values to programs ---------------------===//

#ifndef SUPEROPT_NUMERICS_TAPE_H
#define SUPEROPT_NUMERICS_TAPE_H

#include "superopt/Numerics/Program.h"

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"

#include <array>
#include <map>

namespace mlir::superopt::numerics {

/// The machines that run a function.
struct Platform {
  Target target;
  /// Whether a GPU gets only the ops on tensors, and an unknown host the rest.
  bool hostScalars = false;
  Target host = target.getGeneric();

  /// The target that runs `op`.
  const Target &getTarget(Operation *op) const;
};

/// Whether `op` computes each element from elements of its operands. A value's
/// cone is the ops of this kind that it is made of; its leaves are the rest.
bool isConeOp(Operation *op);

/// Whether `op` may be in the cone of a summed result, which also has
/// reductions, contractions and rearrangements.
bool isSummedConeOp(Operation *op);

/// The operands of a cone's op that hold elements, as opposed to sizes.
OperandRange getElementOperands(Operation *op);

/// The opcode of the op that has this name.
std::optional<Opcode> lookupOpcode(StringRef opName);

/// The opcode of `op`, if it is one that can be evaluated.
std::optional<Opcode> getOpcode(Operation *op);
std::optional<Opcode> lookupOpcode(StringRef opName);

/// One element of a leaf.
struct Variable {
  Value leaf;
  /// From the result's index to the leaf's. Null unless the leaf is a tensor.
  AffineMap map;
  Scalar type;
};

/// How much error a function that is left to a library may have.
enum class LibraryError {
  /// Its documented bound.
  Documented,
  /// The same, but none if the source calls that function too.
  BeyondSource,
  /// The documented bound, but for an f64 at least `Step::coarseUlps`.
  Coarse,
};

/// The scalar steps of one result's source and forms. Equal computations get
/// one slot, so a slot identifies a form.
class Tape {
public:
  /// The most ops that one cone may have.
  static constexpr unsigned maxConeSize = 4096;

  explicit Tape(const Platform &platform) : platform(platform) {}

  /// Adds the source, with correctly rounded ops. It comes first, and its
  /// leaves are the variables. The decisions of `strict` count as its own.
  llvm::Expected<Slot> addSource(Value source, Value strict);

  /// Adds a form as the platform will run it. The decisions that it shares with
  /// the source keep the source's outcome.
  llvm::Expected<Slot> addForm(Value root, LibraryError libraryError);

  /// The steps that `root` needs. `positions` receives their new slots.
  Program slice(Slot root, std::vector<Slot> *positions = nullptr) const;

  /// A value and the map that indexes it.
  using Element = std::pair<Value, AffineMap>;

  /// The steps of a form as it is written, and in `slots` those of its values.
  llvm::Expected<Program> list(Value root, DenseMap<Element, Slot> &slots);

  /// The steps that compute `root` from `variable` and constants.
  static llvm::Expected<Program> listFrom(Value variable, Value root);

  ArrayRef<Variable> getVariables() const { return variables; }

private:
  class Compiler;

  Slot intern(const Step &step);

  Platform platform;
  std::vector<Step> steps;
  std::map<std::array<uint64_t, 8>, Slot> slots;
  SmallVector<Variable> variables;
  /// The steps before this one are the source's.
  Slot sourceEnd = 0;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_TAPE_H
