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
  if (!isa<VectorType>(type) && isa<VectorType>(call.typeOf(rhs)) &&
      !combiningOp(call, kind, type).empty())
    return call.op("vector.reduction", type, {rhs, lhs},
                   NamedAttribute("kind", kind));
  // With the total second, x86 needs no copy of it for a minimum or maximum.
  return call.op(combiningOp(call, kind, type), type, {rhs, lhs});
}

static Terms combine(Call &call, CombiningKindAttr kind, Terms lhs, Terms rhs) {
  return call.generate(commonLength(call, {lhs, rhs}), [&](size_t i) {
    return combineTwo(call, kind, itemOf(lhs, i), itemOf(rhs, i));
  });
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

static Term rotate(Call &call, Term vector, int64_t distance) {
  auto type = dyn_cast<VectorType>(call.typeOf(vector));
  if (!type || type.getRank() != 1 || type.isScalable())
    return call.decline("the value is no fixed-size 1-D vector");
  auto mask = llvm::to_vector(llvm::seq(type.getNumElements()));
  std::rotate(mask.begin(), mask.end() - llvm::mod(distance, llvm::size(mask)),
              mask.end());
  return call.op(
      "vector.shuffle", type, {vector, vector},
      NamedAttribute("mask", DenseI64ArrayAttr::get(call.getContext(), mask)));
}

static Terms relay(Call &call, CombiningKindAttr kind, Terms starts,
                   Terms values, int64_t period, int64_t distance) {
  if (period < 1)
    return call.fail("the period must be at least 1");
  if (!checkRuns(call, values.size(), llvm::size(starts)))
    return {};
  size_t length = values.size() / starts.size();
  return call.generate(starts.size(), [&](size_t run) {
    Term total = starts[run];
    for (size_t i = 0; i < length && !call.stopped(); ++i) {
      if (i != 0 && i % period == 0)
        total = rotate(call, total, distance);
      total = combineTwo(call, kind, total, values[run * length + i]);
    }
    return total;
  });
}

static APInt neutralInteger(CombiningKind kind, unsigned width) {
  switch (kind) {
  case CombiningKind::MUL:
    return {width, 1};
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return APInt::getAllOnes(width);
  case CombiningKind::MINSI:
    return APInt::getSignedMaxValue(width);
  case CombiningKind::MAXSI:
    return APInt::getSignedMinValue(width);
  default:
    return APInt::getZero(width);
  }
}

static APFloat neutralFloat(CombiningKind kind,
                            const llvm::fltSemantics &format) {
  switch (kind) {
  case CombiningKind::ADD:
    // Adding +0 would turn a sum of -0 into +0.
    return APFloat::getZero(format, /*Negative=*/true);
  case CombiningKind::MUL:
    return APFloat::getOne(format);
  case CombiningKind::MINIMUMF:
  case CombiningKind::MAXIMUMF:
    return APFloat::getInf(format, kind == CombiningKind::MAXIMUMF);
  default:
    return APFloat::getQNaN(format);
  }
}

static Term neutral(Call &call, CombiningKindAttr kind, Type type) {
  if (combiningOp(call, kind, type).empty())
    return {};
  if (isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type))
    return call.constant(FloatAttr::get(
        type, neutralFloat(kind.getValue(),
                           cast<FloatType>(type).getFloatSemantics())));
  // The extremes of `index` depend on the target.
  bool needsWidth = kind.getValue() == CombiningKind::MINSI ||
                    kind.getValue() == CombiningKind::MAXSI;
  if (!type.isIntOrIndex() || (type.isIndex() && needsWidth))
    return call.decline("the type has no known neutral value");
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return call.constant(
      IntegerAttr::get(type, neutralInteger(kind.getValue(), width)));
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
                     "may be empty. A scalar start takes in each 1-D vector "
                     "lane by lane."),
       native<relay>("Relay", "kind, starts, values, period, distance",
                     "As `Chain` without masks. Between each `period` values "
                     "and the next, the total rotates up by `distance` lanes."),
       native<neutral>("Neutral", "kind, scalar",
                       "The value that combining with changes nothing. "
                       "Declines a type for which it is not known.")}};
}
