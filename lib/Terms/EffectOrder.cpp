#include "Terms/EffectOrder.h"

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
