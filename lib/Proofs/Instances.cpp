#include "Proofs/Instances.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <numeric>

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

StringRef Instances::functionAt(Location place) const {
  auto start = place->findInstanceOf<FileLineColLoc>();
  SmallVector<StringRef> lines;
  StringRef(text).split(lines, '\n');
  return start && start.getLine() - 1 < lines.size()
             ? lines[start.getLine() - 1]
             : "";
}

std::vector<Instances> proofs::generateInstances() {
  std::vector<Instances> all;
  addTensorInstances(all);
  addShapeInstances(all);
  addVectorInstances(all);
  return all;
}

Function::~Function() {
  auto each = [](const std::vector<Text> &values, const char *format) {
    return listed(llvm::map_to_vector(values, [&](const Text &value) {
      return llvm::formatv(format, value).str();
    }));
  };
  instances.text += llvm::formatv(
      "func.func @f{0}({1}) -> ({2}) {{ {3}return {4} {5} {2} }\n",
      instances.text.size(), each(arguments, "{0}: {0:t}"),
      each(results, "{0:t}"), body, each(results, "{0}"),
      results.empty() ? "" : ":");
}

Text Function::argument(const std::string &type) {
  return arguments.emplace_back(
      Text{"%arg" + std::to_string(arguments.size()), type});
}

Text Function::add(const std::string &type, const std::string &text) {
  Text result{"%" + std::to_string(count++), type};
  raw(result.name + " = " + text);
  return result;
}

std::string Function::mixed(const Sizes &sizes) {
  return listed(llvm::map_to_vector(sizes, [&](int64_t size) {
    return size == dynamic ? argument("index").name : std::to_string(size);
  }));
}

std::string Function::indices(size_t length) {
  return mixed(Sizes(length, dynamic));
}

std::string Function::dynamicOnly(const Sizes &sizes) {
  return indices(llvm::count(sizes, dynamic));
}

std::string proofs::shaped(StringRef kind, const Sizes &sizes,
                           StringRef element) {
  if (kind == "vector" && sizes.empty())
    return element.str();
  std::string text = kind.str() + '<';
  for (int64_t size : sizes)
    text += (size == dynamic ? "?" : std::to_string(size)) + 'x';
  return text + element.str() + '>';
}

std::vector<Sizes> proofs::everyList(size_t length, const Sizes &choices) {
  if (length == 0)
    return {Sizes()};
  std::vector<Sizes> lists;
  for (const Sizes &start : everyList(length - 1, choices))
    for (int64_t choice : choices)
      lists.emplace_back(start).push_back(choice);
  return lists;
}

std::vector<Sizes> proofs::permutations(size_t length) {
  Sizes order(length);
  std::iota(order.begin(), order.end(), 0);
  std::vector<Sizes> all;
  do
    all.push_back(order);
  while (std::next_permutation(order.begin(), order.end()));
  return all;
}

Sizes proofs::permuted(const Sizes &items, const Sizes &order) {
  Sizes result;
  for (int64_t position : order)
    result.push_back(items[position]);
  return result;
}
