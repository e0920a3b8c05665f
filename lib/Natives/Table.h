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
NativeGroup controlNatives();
NativeGroup guardNatives();
NativeGroup arithmeticNatives();
NativeGroup constantNatives();
NativeGroup indexingNatives();
NativeGroup attributeNatives();
NativeGroup typeNatives();
NativeGroup questionNatives();
NativeGroup opNatives();
NativeGroup bodyNatives();
NativeGroup shapeNatives();
NativeGroup shuffleNatives();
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

} // namespace refold

#endif // REFOLD_NATIVES_TABLE_H
