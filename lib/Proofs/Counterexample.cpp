#include "Proofs/Counterexample.h"

#include "Support/BitWidth.h"
#include "Support/Show.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

TypedAttr proofs::valueIn(const z3::model &model, const Expr &term, Type type) {
  std::string digits;
  if (!type.isIntOrIndexOrFloat() ||
      !model.eval(asBits(term), true).is_numeral(digits))
    return {};
  unsigned width = storedBitWidth(type);
  APInt bits = APInt(APInt::getBitsNeeded(digits, 10) + 1, digits, 10)
                   .sextOrTrunc(width);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

static void printValue(raw_ostream &os, const z3::model &model,
                       const Expr &term, Type type) {
  if (TypedAttr value = valueIn(model, term, type))
    value.print(os, /*elideType=*/true);
  else
    os << model.eval(term, true).to_string();
}

static void printList(raw_ostream &os, const z3::model &model,
                      const Exprs &terms, Type type) {
  constexpr size_t shown = 32;
  os << '[';
  llvm::interleaveComma(
      ArrayRef(terms).take_front(shown), os,
      [&](const Expr &term) { printValue(os, model, term, type); });
  os << (terms.size() > shown ? ", ...]" : "]");
}

std::string proofs::describe(Evaluator &e, const z3::model &model,
                             const Goal &goal) {
  std::string text = goal.fault;
  llvm::raw_string_ostream os(text);
  auto inputs = e.inputs;
  llvm::stable_sort(inputs, [](const auto &a, const auto &b) {
    auto position = [](Value value) {
      auto argument = dyn_cast<BlockArgument>(value);
      return argument ? argument.getArgNumber() : UINT_MAX;
    };
    return position(a.first) < position(b.first);
  });
  for (const auto &[value, symbol] : inputs) {
    Type type = value.getType(), index = IndexType::get(type.getContext());
    os << "\n  ";
    value.printAsOperand(os, OpPrintingFlags().assumeVerified());
    os << " : " << type;
    if (symbol.valid && model.eval(*symbol.valid, true).is_false()) {
      os << " is an error";
    } else if (symbol.atFlat) {
      printList(os << " has sizes ", model, symbol.sizes, index);
      int64_t count = 0;
      Exprs elements;
      if (model.eval(e.product(symbol.sizes), true).is_numeral_i64(count))
        for (int64_t i : llvm::seq(std::min<int64_t>(count, 33)))
          elements.push_back(symbol.atFlat(e.integer(i)));
      printList(os << " and elements ", model, elements,
                isa<ShapedType>(type) ? getElementTypeOrSelf(type) : index);
    } else if (isa<VectorType>(type)) {
      printList(os << " = ", model, symbol.lanes, getElementTypeOrSelf(type));
    } else {
      printValue(os << " = ", model, symbol.scalar(), type);
    }
  }
  if (goal.values.empty())
    return text;
  os << "\n  ";
  if (!goal.index.empty()) {
    printList(os << "at ", model, goal.index,
              IndexType::get(goal.type.getContext()));
    os << ' ';
  }
  printValue(os << "the original gives ", model, goal.values[0], goal.type);
  printValue(os << " and the replacement ", model, goal.values[1], goal.type);
  return text;
}

LogicalResult proofs::printByMeaning(Block &function, raw_ostream &os) {
  z3::context z3;
  z3.set_enable_exceptions(false);
  Evaluator e(z3, {{}, [](Operation *) { return true; }, {}, false});
  std::vector<std::pair<Exprs, Type>> printed;
  for (Operation &op : function.without_terminator()) {
    if (auto print = dyn_cast<vector::PrintOp>(op))
      printed.emplace_back(e.get(print.getSource()).lanes,
                           getElementTypeOrSelf(print.getSource()));
    else if (!e.run(&op) || !e.approximated.empty())
      return op.emitOpError("has no known meaning");
  }
  z3::solver solver(z3);
  solver.add(e.passes);
  for (const Expr &assumption : e.assumptions)
    solver.add(assumption);
  if (checkInterruptibly(solver) != z3::sat)
    return function.getParentOp()->emitOpError("is not defined");
  for (const auto &[lanes, type] : printed) {
    for (const Expr &lane : lanes) {
      printValue(os, solver.get_model(), lane, type);
      os << '\n';
    }
  }
  return success();
}
