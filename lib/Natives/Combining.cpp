// Natives that combine values lane by lane, as a reduction's kind says.

#include "Natives/Table.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;
using vector::CombiningKind;
using vector::CombiningKindAttr;

/// The op that combines two values of `type`; empty once the call has declined.
static StringRef combiningOp(Call &call, CombiningKindAttr kind, Type type) {
  struct Ops {
    CombiningKind kind;
    StringLiteral integer, floating;
  };
  static constexpr Ops table[] = {
      {CombiningKind::ADD, "arith.addi", "arith.addf"},
      {CombiningKind::MUL, "arith.muli", "arith.mulf"},
      {CombiningKind::MINUI, "arith.minui", ""},
      {CombiningKind::MINSI, "arith.minsi", ""},
      {CombiningKind::MAXUI, "arith.maxui", ""},
      {CombiningKind::MAXSI, "arith.maxsi", ""},
      {CombiningKind::AND, "arith.andi", ""},
      {CombiningKind::OR, "arith.ori", ""},
      {CombiningKind::XOR, "arith.xori", ""},
      {CombiningKind::MINNUMF, "", "arith.minnumf"},
      {CombiningKind::MAXNUMF, "", "arith.maxnumf"},
      {CombiningKind::MINIMUMF, "", "arith.minimumf"},
      {CombiningKind::MAXIMUMF, "", "arith.maximumf"}};
  const Ops *ops = llvm::find_if(
      table, [&](const Ops &row) { return row.kind == kind.getValue(); });
  Type element = getElementTypeOrSelf(type);
  StringRef name;
  if (isa<FloatType>(element))
    name = ops->floating;
  else if (element.isSignlessIntOrIndex() && !element.isInteger(0))
    name = ops->integer;
  if (name.empty())
    call.decline("arith has no op for this kind and element type");
  return name;
}

static Term combineTwo(Call &call, CombiningKindAttr kind, Term lhs, Term rhs) {
  Type type = call.typeOf(lhs);
  return call.op(combiningOp(call, kind, type), type, {lhs, rhs});
}

static Terms combine(Call &call, CombiningKindAttr kind, Terms lhs, Terms rhs) {
  return call.generate(commonLength(call, {lhs, rhs}), [&](size_t i) {
    return combineTwo(call, kind, itemOf(lhs, i), itemOf(rhs, i));
  });
}

static bool checkRuns(Call &call, size_t items, int64_t runs) {
  if (runs < 1 || items % runs != 0)
    call.fail(Twine(items) + " values cannot be cut into " + Twine(runs) +
              " equal runs");
  return !call.stopped();
}

static Terms chain(Call &call, CombiningKindAttr kind, Terms starts,
                   Terms values, Terms masks) {
  if (!masks.empty() && masks.size() != values.size())
    return call.fail("there must be a mask for each value, or none");
  if (!checkRuns(call, values.size(), llvm::size(starts)))
    return {};
  size_t length = values.size() / starts.size();
  return call.generate(starts.size(), [&](size_t run) {
    Term total = starts[run];
    for (size_t i = run * length; i < (run + 1) * length; ++i) {
      Term next = combineTwo(call, kind, total, values[i]);
      total = masks.empty()
                  ? next
                  : call.choose(Opcode::Select, masks[i], next, total);
    }
    return total;
  });
}

NativeGroup refold::combiningNatives() {
  return {
      "Combining",
      {native<combine>("Combine", "kind, a, b",
                       "Applies a `#vector.kind` to each pair. Declines a kind "
                       "that does not fit the elements."),
       native<chain>("Chain", "kind, starts, values, masks",
                     "Combines each start, in order, with its equal share of "
                     "`values`. Lanes whose mask is off are skipped; `masks` "
                     "may be empty.")}};
}
