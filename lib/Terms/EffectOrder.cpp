#include "Terms/EffectOrder.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace refold;

bool Turn::comesBefore(const Turn &other, int Level::*position) const {
  for (auto [own, theirs] : llvm::zip(path, other.path)) {
    if (own.step != theirs.step)
      return own.*position < theirs.*position;
    if (own.round != theirs.round)
      return own.round < theirs.round;
  }
  return false;
}

using Nodes = llvm::SetVector<Node *>;

static void addUnbuilt(Terms terms, Nodes &nodes) {
  for (Term term : terms)
    if (term.getNode() && !term.getNode()->built)
      nodes.insert(term.getNode());
}

/// Adds the ops that the body of a loop uses, but whose turns lie outside it.
static void addOutsiders(const PlannedRegion &body, Nodes &outsiders) {
  Nodes inside;
  addUnbuilt(body.contents, inside);
  for (size_t i = 0; i < inside.size(); ++i) {
    Node *node = inside[i];
    if (node->turn && !node->turn->isWithin(body.step)) {
      outsiders.insert(node);
      continue;
    }
    addUnbuilt(node->operands, inside);
    for (const PlannedRegion &region : node->regions)
      addUnbuilt(region.contents, inside);
  }
}

llvm::SmallVector<Node *> refold::effectsBehind(Terms terms) {
  Nodes needed;
  addUnbuilt(terms, needed);
  for (size_t i = 0; i < needed.size(); ++i) {
    Node *node = needed[i];
    addUnbuilt(node->operands, needed);
    // A region with no arguments is a branch, which runs once at most.
    for (const PlannedRegion &region : node->regions)
      if (!region.arguments->types.empty())
        addOutsiders(region, needed);
  }
  auto effects = llvm::filter_to_vector(
      needed, [](Node *node) { return node->turn != nullptr; });
  llvm::stable_sort(
      effects, [](Node *a, Node *b) { return a->turn->runsBefore(*b->turn); });
  return effects;
}

llvm::StringRef EffectOrder::objectionTo(const Turn &next) const {
  for (const Turn *earlier : latest) {
    bool isWrite = earlier->effects == Effects::Writes;
    if (isWrite && earlier == &next)
      return "is used only in regions, and would run in two of them";
    if (next.effects == Effects::None || !next.isStatedBefore(*earlier))
      continue;
    if (isWrite)
      return "is used only in a region or a loop, and would move past a write";
    if (next.effects == Effects::Writes)
      return "is used only in a region or a loop, and would move past a read";
  }
  return "";
}

void EffectOrder::add(const Turn &turn) {
  if (turn.effects == Effects::None)
    return;
  auto *same = llvm::find_if(latest, [&](const Turn *other) {
    return other->path.back().step == turn.path.back().step;
  });
  if (same == latest.end())
    latest.push_back(&turn);
  else if ((*same)->runsBefore(turn))
    *same = &turn;
}
