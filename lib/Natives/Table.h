// The table of natives, from which their PDLL declarations, the load-time
// checks and the reference page all come.

#ifndef REFOLD_NATIVES_TABLE_H
#define REFOLD_NATIVES_TABLE_H

#include "refold/Native.h"

#include <vector>

namespace refold {

struct NativeGroup {
  llvm::StringRef title;
  std::vector<Native> natives;
};

NativeGroup listNatives();
NativeGroup arithmeticNatives();
NativeGroup indexingNatives();
NativeGroup attributeNatives();
NativeGroup typeNatives();
NativeGroup opNatives();
NativeGroup controlNatives();
NativeGroup shapeNatives();
NativeGroup vectorNatives();
NativeGroup combiningNatives();
NativeGroup shuffleNatives();
NativeGroup memoryNatives();
NativeGroup costNatives();

class NativeTable {
public:
  /// Starts with refold's own natives.
  NativeTable();

  /// Adds a user's native, which takes the place of one with the same name.
  void add(const Native &native);
  const Native *lookup(llvm::StringRef name) const;
  llvm::SmallVector<llvm::StringRef> names() const;
  llvm::ArrayRef<NativeGroup> getGroups() const { return groups; }

  /// The text of `natives.pdll`, which declares refold's own natives.
  std::string declarations() const;

private:
  std::vector<NativeGroup> groups;
  llvm::StringMap<Native> byName;
};

/// The text that MLIR prints for `printable`.
template <typename T>
std::string show(const T &printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

std::string showTypes(mlir::TypeRange types);

/// The length that `lists` share, where a list of one goes with any other.
/// Fails the call if they differ.
size_t commonLength(Call &call, std::initializer_list<Terms> lists);

/// Fails the call unless `items` can be cut into `runs` equal runs.
bool checkRuns(Call &call, size_t items, int64_t runs);

/// Item `position` of `list`, where a list of one repeats for ever.
inline Term itemOf(Terms list, size_t position) {
  return list[list.size() == 1 ? 0 : position];
}

/// Whether `op` is one that has no effects but does not declare this.
bool isPureWithoutSayingSo(mlir::Operation *op);

/// The natives `Cast`, `ShapeCast`, `Stack` and `Extract`, for other natives to
/// build on.
Term castTensor(Call &call, Term value, mlir::Type type);
Term shapeCast(Call &call, Term vector, Ints sizes);
Term stackRows(Call &call, Terms parts, mlir::Type type);
Term extractAt(Call &call, Term vector, Terms position);

/// A splat with the sizes of `type`, if `vector` is one.
std::optional<Term> splatAs(Call &call, Term vector, mlir::VectorType type);

} // namespace refold

#endif // REFOLD_NATIVES_TABLE_H
