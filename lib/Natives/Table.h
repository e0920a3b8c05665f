// The table of natives, from which their PDLL declarations, the load-time
// checks and the reference page all come.

#ifndef REFOLD_NATIVES_TABLE_H
#define REFOLD_NATIVES_TABLE_H

#include "refold/Native.h"

#include <deque>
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
  NativeTable(const NativeTable &) = delete;

  /// Adds a user's native, which takes the place of one with the same name.
  void add(const Native &native);
  const Native *lookup(llvm::StringRef name) const;
  llvm::SmallVector<llvm::StringRef> names() const;
  /// refold's own natives go by number too, which no user's native can take.
  size_t numberOf(const Native &native) const;
  const Native &ownAt(size_t number) const { return *own[number]; }
  llvm::ArrayRef<NativeGroup> getGroups() const { return groups; }

  /// The text of `natives.pdll`, which declares refold's own natives.
  std::string declarations() const;

private:
  std::vector<NativeGroup> groups;
  std::vector<const Native *> own;
  std::deque<Native> added;
  llvm::StringMap<const Native *> byName;
};

} // namespace refold

#endif // REFOLD_NATIVES_TABLE_H
