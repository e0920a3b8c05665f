#include "Proofs/Memory.h"

#include "Proofs/Evaluator.h"
#include "Support/Show.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

struct Memory::Change {
  /// Names the set of live buffers; empty for all.
  std::string epoch;
  /// Null for unknown contents, which have a `name` and maybe a `cause`.
  std::optional<Memory> before = {};
  std::string name = {}, cause = {};
  bool mayBeWritten = false;

  Type type = {};
  std::vector<Access> places = {};
  Lanes values = {};

  /// Where the condition holds, this stands in place of `before`.
  std::optional<std::pair<Expr, Memory>> instead = {};
};

Memory::Memory(Change change)
    : last(std::make_shared<Change>(std::move(change))) {}

Memory Memory::unknown(Evaluator &e, StringRef cause) {
  std::string name = e.freshName();
  return Memory(
      {.epoch = cause.empty() ? "" : name, .name = name, .cause = cause.str()});
}

Memory Memory::overwritten(Evaluator &e) const {
  return Memory(
      {.epoch = last->epoch, .name = e.freshName(), .mayBeWritten = true});
}

Memory Memory::written(Type type, std::vector<Access> places,
                       Lanes values) const {
  return Memory({.epoch = last->epoch,
                 .before = *this,
                 .type = type,
                 .places = std::move(places),
                 .values = std::move(values)});
}

Memory Memory::select(const Expr &condition, Memory ifTrue, Memory ifFalse) {
  if (condition.is_true())
    return ifTrue;
  return Memory({.epoch = ifFalse.last->epoch,
                 .before = ifFalse,
                 .instead = std::pair(condition, std::move(ifTrue))});
}

Expr Memory::isAlive(const Expr &base) const {
  z3::context &z3 = base.ctx();
  return last->epoch.empty()
             ? Expr(z3.bool_val(true))
             : callOf(last->epoch + ".alive", {base}, z3.bool_sort());
}

/// What `address` holds after a write of another type, whose bytes it may
/// share.
static Lane afterForeignWrite(Evaluator &e, Type type, const Expr &address,
                              const Lane &before, const Access &write,
                              Type written, const Lane &value) {
  if (e.options.unrolls) {
    e.limits.insert("memrefs of different element types that do not overlap");
    return before;
  }
  e.isExact = false;
  std::string name = "overlaid." + show(type) + "." + show(written);
  Exprs arguments = {address,       before.value, before.poison,
                     write.address, value.value,  value.poison};
  return select(write.isActive, e.unknownLane(type, name, arguments), before);
}

Memory::Cell Memory::read(Evaluator &e, Type type, const Expr &address) const {
  SmallVector<const Change *> changes = {last.get()};
  while (changes.back()->before)
    changes.push_back(changes.back()->before->last.get());

  const Change &start = *changes.pop_back_val();
  std::string name = start.name + "." + show(type);
  Cell cell{e.unknownLane(type, name, {address}),
            start.mayBeWritten
                ? callOf(name + ".written", {address}, e.z3.bool_sort())
                : e.truth(false)};
  if (!start.mayBeWritten)
    e.noteRead(start.name, start.cause, type, address, cell.content);

  for (const Change *change : llvm::reverse(changes)) {
    if (e.isLate())
      break;
    if (change->instead) {
      const auto &[condition, other] = *change->instead;
      Cell taken = other.read(e, type, address);
      cell = {proofs::select(condition, taken.content, cell.content),
              proofs::select(condition, taken.isWritten, cell.isWritten)};
    }
    for (auto [write, value] : llvm::zip(change->places, change->values)) {
      if (change->type != type) {
        cell.content = afterForeignWrite(e, type, address, cell.content, write,
                                         change->type, value);
        continue;
      }
      Expr hits = write.hits(address);
      cell = {proofs::select(hits, value, cell.content),
              either(cell.isWritten, hits)};
    }
  }
  return cell;
}
