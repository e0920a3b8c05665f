// Plans ops with regions. A short loop of known length is unrolled, so that one
// rule gives straight-line code for a known rank and a loop for an unknown one.

#include "refold/Term.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

static std::optional<int64_t> unrolledCount(Term count) {
  constexpr int64_t limit = 256;
  std::optional<int64_t> known = count.getConstant();
  if (!known || *known > limit)
    return std::nullopt;
  return std::max<int64_t>(*known, 0);
}

Terms Planner::resultsOf(Node *node) {
  return generate(node->types.size(), [&](size_t i) { return Term(node, i); });
}

Term Planner::variable(Type type) {
  return Term(plan(Opcode::Variable, type, {}));
}

Terms Planner::loop(Term count, Term counter, Terms carried, Terms initial,
                    Terms next) {
  SmallVector<Term> variables = {counter};
  llvm::append_range(variables, carried);
  if (std::optional<int64_t> steps = unrolledCount(count)) {
    Terms state = keep(initial);
    for (int64_t step = 0; step < *steps; ++step) {
      SmallVector<Term> replacements = {Term::index(step)};
      llvm::append_range(replacements, state);
      state = substitute(next, variables, replacements);
    }
    return state;
  }
  SmallVector<Term> operands = {count};
  for (Terms part : {Terms(variables), initial, next})
    llvm::append_range(operands, part);
  return resultsOf(plan(
      Opcode::Loop,
      llvm::map_to_vector(carried, [&](Term term) { return typeOf(term); }),
      operands));
}

Term Planner::tabulate(Term count, Term counter, Term element) {
  if (std::optional<int64_t> size = unrolledCount(count))
    return fromElements(typeOf(element), generate(*size, [&](size_t i) {
                          return substitute(
                              element, counter,
                              Term::index(static_cast<int64_t>(i)))[0];
                        }));
  Type type = RankedTensorType::get(ShapedType::kDynamic, typeOf(element));
  return Term(plan(Opcode::Tabulate, type, {count, counter, element}));
}

Terms Planner::inlineRegion(Operation *source, Terms arguments) {
  Operation *yield = source->getRegion(0).front().getTerminator();
  Node *node = plan(Opcode::Inline, llvm::to_vector(yield->getOperandTypes()),
                    arguments);
  node->source = source;
  return resultsOf(node);
}

/// `node` with new operands, folded afresh.
Terms Planner::replan(const Node &node, Terms operands) {
  auto one = [&](Term term) { return keep(Terms(term)); };
  size_t count = node.types.size();
  switch (node.opcode) {
  case Opcode::Select:
  case Opcode::If:
    return one(choose(node.opcode, operands[0], operands[1], operands[2]));
  case Opcode::Dim:
    return one(dim(operands[0], operands[1]));
  case Opcode::Element:
    return one(element(operands[0], operands.drop_front()));
  case Opcode::Named:
    return ops(node.name, node.types, operands, node.attributes);
  case Opcode::Loop:
    return loop(operands[0], operands[1], operands.slice(2, count),
                operands.slice(2 + count, count), operands.take_back(count));
  case Opcode::Tabulate:
    return one(op("tensor.cast", node.types[0],
                  tabulate(operands[0], operands[1], operands[2])));
  case Opcode::Inline:
    return inlineRegion(node.source, operands);
  default:
    return one(binary(node.opcode, operands[0], operands[1]));
  }
}

Terms Planner::substitute(Terms terms, Terms variables, Terms replacements) {
  llvm::SmallDenseMap<Node *, Terms, 16> done;
  for (auto [variable, replacement] : llvm::zip_equal(variables, replacements))
    done[variable.getNode()] = replacement;

  auto visit = [&](auto &self, Terms list) -> Terms {
    return generate(list.size(), [&](size_t i) {
      Node *node = list[i].getNode();
      if (!node || !node->usesVariable)
        return list[i];
      if (!done.contains(node)) {
        if (node->opcode == Opcode::Variable)
          return list[i];
        Terms results = replan(*node, self(self, node->operands));
        done[node] = results;
      }
      return done[node][list[i].getResultNumber()];
    });
  };
  return visit(visit, terms);
}
