#include "Natives/Table.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace refold;

std::string Native::declaration() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << (role == Role::Rewrite ? "Rewrite " : "Constraint ") << name << '(';
  llvm::ListSeparator comma;
  SmallVector<StringRef> names;
  parameterNames.split(names, ", ");
  for (auto [parameter, kind] : llvm::zip(names, parameters))
    os << comma << parameter << ": " << spell(kind);
  os << ')';
  if (result)
    os << " -> " << spell(*result);
  return text;
}

NativeTable::NativeTable()
    : groups{listNatives(),       controlNatives(),  guardNatives(),
             arithmeticNatives(), constantNatives(), indexingNatives(),
             attributeNatives(),  typeNatives(),     questionNatives(),
             opNatives(),         bodyNatives(),     shapeNatives(),
             shuffleNatives(),    costNatives()} {
  for (const NativeGroup &group : groups)
    for (const Native &native : group.natives)
      byName[native.name] = own.emplace_back(&native);
}

void NativeTable::add(const Native &native) {
  byName[native.name] = &added.emplace_back(native);
}

size_t NativeTable::numberOf(const Native &native) const {
  return llvm::find(own, &native) - own.begin();
}

const Native *NativeTable::lookup(StringRef name) const {
  return byName.lookup(name);
}

SmallVector<StringRef> NativeTable::names() const {
  return llvm::to_vector(byName.keys());
}

std::string NativeTable::declarations() const {
  std::string text = "// Generated from refold's table of natives.\n";
  llvm::raw_string_ostream os(text);
  for (const NativeGroup &group : groups)
    for (const Native &native : group.natives)
      os << "\n/// " << native.description << '\n'
         << native.declaration() << ";\n";
  return text;
}
