#include "Terms/Sharing.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PriorityQueue.h"

using namespace refold;

llvm::SmallVector<Node *, 4> refold::neededByBoth(Terms left, Terms right) {
  constexpr unsigned onLeft = 1, onRight = 2, onBoth = onLeft | onRight;
  llvm::SmallMapVector<Node *, unsigned, 16> sidesOf;
  // The deepest first, so that an op comes up after all that use it.
  using DepthAndPosition = std::pair<unsigned, unsigned>;
  llvm::PriorityQueue<DepthAndPosition, llvm::SmallVector<DepthAndPosition, 16>>
      open;
  std::array<size_t, onBoth + 1> openOn = {};
  auto add = [&](Terms terms, unsigned side) {
    for (Term term : terms) {
      Node *node = term.getNode();
      if (!node || node->form == Node::Form::Variable ||
          node->form == Node::Form::Constant)
        continue;
      unsigned &sides = sidesOf[node];
      if (sides == 0)
        open.emplace(node->depth, sidesOf.size() - 1);
      else
        --openOn[sides];
      ++openOn[sides |= side];
    }
  };
  add(left, onLeft);
  add(right, onRight);

  llvm::SmallVector<Node *, 4> shared;
  while (openOn[onBoth] != 0 || (openOn[onLeft] != 0 && openOn[onRight] != 0)) {
    auto [node, sides] = sidesOf.begin()[open.top().second];
    open.pop();
    --openOn[sides];
    if (sides == onBoth)
      shared.push_back(node);
    else
      add(node->operands, sides);
  }
  return shared;
}
