// The programs on which `refold verify --all` proves the rules. Whatever a rule
// could depend on only at run time is an argument, and so is proved for all
// values.

#ifndef REFOLD_PROOFS_INSTANCES_H
#define REFOLD_PROOFS_INSTANCES_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace refold::proofs {

/// Functions, one on each line, and the named sequence to run on them.
struct Instances {
  std::string coverage, sequence;
  std::vector<std::string> settings = {};
  std::string text = {};

  llvm::StringRef functionAt(mlir::Location place) const;
};

std::vector<Instances> generateInstances();
void addTensorInstances(std::vector<Instances> &all);
void addShapeInstances(std::vector<Instances> &all);
void addVectorInstances(std::vector<Instances> &all);

/// Sizes, with `dynamic` for a `?`.
using Sizes = std::vector<int64_t>;
inline constexpr int64_t dynamic = -1;

/// The name and the type of an SSA value.
struct Text {
  std::string name, type;
};

/// Writes one function, whose last results are kept alive.
class Function {
public:
  explicit Function(Instances &instances) : instances(instances) {}
  Function(const Function &) = delete;
  ~Function();

  Text argument(const std::string &type);
  /// `count` new index arguments.
  std::string indices(size_t count);
  /// Each size as a number, or else as a new argument.
  std::string mixed(const Sizes &sizes);
  /// A new argument for each dynamic size.
  std::string dynamicOnly(const Sizes &sizes);

  /// `format` is for `llvm::formatv`, and gets the result type as {0}.
  template <typename... Args>
  Text op(const std::string &type, const char *format, const Args &...args) {
    return add(type, llvm::formatv(false, format, type, args...));
  }
  void keep(const Text &value) { results.push_back(value); }
  /// Appends text that is no op with one result.
  void raw(const std::string &text) { body += text + ' '; }

private:
  Text add(const std::string &type, const std::string &text);

  Instances &instances;
  std::vector<Text> arguments, results;
  std::string body;
  unsigned count = 0;
};

template <typename Range>
std::string listed(const Range &items) {
  return llvm::formatv("{0:$[, ]}",
                       llvm::make_range(items.begin(), items.end()));
}
std::string shaped(llvm::StringRef kind, const Sizes &sizes,
                   llvm::StringRef element = "i32");
/// Every list of `length` items from `choices`.
std::vector<Sizes> everyList(size_t length, const Sizes &choices);
std::vector<Sizes> permutations(size_t length);
Sizes permuted(const Sizes &items, const Sizes &order);

} // namespace refold::proofs

/// Prints the type with the style `t`, and else the name.
template <>
struct llvm::format_provider<refold::proofs::Text> {
  static void format(const refold::proofs::Text &value, raw_ostream &os,
                     StringRef style) {
    os << (style == "t" ? value.type : value.name);
  }
};

#endif // REFOLD_PROOFS_INSTANCES_H
