#include "Proofs/Counterexample.h"

#include "Proofs/Meanings/Meanings.h"
#include "Proofs/Solver.h"
#include "Support/BitWidth.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

TypedAttr proofs::valueIn(const z3::model &model, const Expr &term, Type type) {
  std::string digits;
  if (!type.isIntOrIndexOrFloat() ||
      !valueOf(model, asBits(term)).is_numeral(digits))
    return {};
  unsigned width = storedBitWidth(type);
  APInt bits = APInt(APInt::getBitsNeeded(digits, 10) + 1, digits, 10)
                   .sextOrTrunc(width);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

namespace {
class Printer {
public:
  Printer(const z3::model &model, raw_ostream &os,
          std::vector<Evaluator::Read> reads)
      : model(model), os(os), reads(std::move(reads)) {}
  void print(const Lane &lane, Type type);
  void print(ArrayRef<Lane> lanes, Type type);
  void printNumbers(const Exprs &numbers, MLIRContext *context) {
    print(Lanes(numbers.begin(), numbers.end()), IndexType::get(context));
  }
  void printInput(Evaluator &e, const Symbol &symbol, Type type);

private:
  static constexpr int64_t shown = 32;
  int64_t countOf(const Expr &count) {
    int64_t number = shown + 1;
    valueOf(model, count).is_numeral_i64(number);
    return std::clamp<int64_t>(number, 0, shown + 1);
  }

  const z3::model &model;
  raw_ostream &os;
  std::vector<Evaluator::Read> reads;
};
} // namespace

void Printer::print(const Lane &lane, Type type) {
  if (valueOf(model, lane.poison).is_true())
    os << "poison";
  else if (TypedAttr value = valueIn(model, lane.value, type))
    value.print(os, /*elideType=*/true);
  else
    os << valueOf(model, lane.value).to_string();
}

void Printer::print(ArrayRef<Lane> lanes, Type type) {
  os << '[';
  llvm::interleaveComma(lanes.take_front(shown), os,
                        [&](const Lane &lane) { print(lane, type); });
  os << (llvm::size(lanes) > shown ? ", ...]" : "]");
}

void Printer::printInput(Evaluator &e, const Symbol &symbol, Type type) {
  MLIRContext *context = type.getContext();
  Type index = IndexType::get(context);
  Type element = isa<ShapedType>(type) ? getElementTypeOrSelf(type)
                 : symbol.valid        ? index
                                       : type;
  if (symbol.valid && valueOf(model, *symbol.valid).is_false()) {
    os << " is an error";
    return;
  }
  if (!symbol.rank) {
    os << " = ";
    return isa<VectorType>(type) ? print(symbol.lanes, element)
                                 : print(symbol.scalar(), element);
  }
  Exprs sizes;
  for (int64_t dim : llvm::seq(countOf(*symbol.rank)))
    sizes.push_back(symbol.sizeAt(e.integer(dim)));
  os << " has sizes ";
  printNumbers(sizes, context);
  if (symbol.layout) {
    os << ", strides ";
    printNumbers(symbol.layout->strides, context);
    os << " and the address ";
    print(Lane(symbol.layout->base + symbol.layout->offset), index);
  }
  if (!symbol.atFlat)
    return;
  Lanes elements;
  for (int64_t i : llvm::seq(countOf(*symbol.count))) {
    Lane lane = symbol.atFlat(e.integer(i));
    // Z3 says anything of an element that nothing reads.
    bool isRead = llvm::any_of(reads, [&](const Evaluator::Read &read) {
      return z3::eq(read.content.value.decl(), lane.value.decl()) &&
             valueOf(model, read.address == e.integer(i)).is_true();
    });
    elements.push_back(isRead ? lane : Lane(lane.value));
  }
  os << " and elements ";
  print(elements, element);
}

std::string proofs::describe(Evaluator &e, const z3::model &model,
                             const Goal &goal) {
  constexpr size_t cellLimit = 8;
  std::string text = goal.fault;
  llvm::raw_string_ostream os(text);
  Printer printer(model, os, e.reads);
  auto inputs = e.inputs;
  llvm::stable_sort(inputs, [](const auto &a, const auto &b) {
    auto position = [](Value value) {
      auto argument = dyn_cast<BlockArgument>(value);
      return argument ? argument.getArgNumber() : UINT_MAX;
    };
    return position(a.first) < position(b.first);
  });
  for (const auto &[value, symbol] : inputs) {
    os << "\n  ";
    value.printAsOperand(os, OpPrintingFlags().assumeVerified());
    os << " : " << value.getType();
    printer.printInput(e, symbol, value.getType());
  }
  std::set<std::string> addresses;
  for (const Evaluator::Read &read : e.reads) {
    std::string address;
    if (!read.isOfMemory || addresses.size() == cellLimit ||
        !valueOf(model, read.address).is_numeral(address) ||
        !addresses.insert(address).second)
      continue;
    os << "\n  the address " << address << " holds ";
    printer.print(read.content, read.type);
  }
  if (goal.values.empty())
    return text;
  os << "\n  ";
  if (!goal.index.empty()) {
    os << "at ";
    printer.printNumbers(goal.index, goal.type.getContext());
    os << ' ';
  }
  os << "the original gives ";
  printer.print(goal.values[0], goal.type);
  os << " and the replacement ";
  printer.print(goal.values[1], goal.type);
  return text;
}

LogicalResult proofs::printByMeaning(Block &function, raw_ostream &os) {
  z3::context z3;
  z3.set_enable_exceptions(false);
  Evaluator e(z3, {.looksInto = [](Operation *) { return true; },
                   .sideOf = [](Operation *) { return Side::Shared; },
                   .unrolls = true});
  std::vector<std::pair<Lanes, Type>> printed;
  for (Operation &op : function.without_terminator()) {
    if (auto print = dyn_cast<vector::PrintOp>(op);
        print && print.getSource()) {
      printed.emplace_back(e.get(print.getSource()).lanes,
                           getElementTypeOrSelf(print.getSource()));
      continue;
    }
    std::string unknown = findUnmodelled(&op);
    if (unknown.empty())
      e.run(&op);
    if (unknown += e.unsupported + e.approximated; !unknown.empty())
      return op.emitOpError("has no known meaning: ") << unknown;
  }
  e.assume(e.now.passes);
  std::optional<z3::model> model = modelOf(z3, e.assumptions);
  if (!model)
    return function.getParentOp()->emitOpError("is not defined");
  for (const auto &[lanes, type] : printed) {
    for (const Lane &lane : lanes) {
      Printer(*model, os, {}).print(lane, type);
      os << '\n';
    }
  }
  return success();
}
