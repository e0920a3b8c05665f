#include "Proofs/Variants/Dice.h"

#include "Support/BitWidth.h"

using namespace mlir;
using namespace refold::proofs;

int64_t Dice::size(int64_t limit) {
  int64_t size = !hints.empty() && percent(10) ? hint()
                 : limit <= 12 || percent(45)
                     ? oneOf({1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12})
                 : percent(55) ? int64_t(1) << between(2, 7)
                               : between(5, 49);
  return 1 <= size && size <= limit
             ? size
             : between(1, std::clamp<int64_t>(limit, 1, 4));
}

Sizes Dice::permutation(size_t length) {
  Sizes order =
      llvm::to_vector(llvm::seq<int64_t>(static_cast<int64_t>(length)));
  for (size_t i = length; i > 1; --i)
    std::swap(order[i - 1], order[below(i)]);
  return order;
}

Sizes Dice::factors(int64_t whole, size_t count) {
  Sizes parts(count, 1);
  if (whole <= 0) {
    for (int64_t &part : parts)
      part = percent(30) && whole != 0 ? whole : size(4);
    parts[below(count)] = whole;
    return parts;
  }
  for (int64_t prime = 2; prime * prime <= whole && prime < 1000; ++prime)
    for (; whole % prime == 0; whole /= prime)
      parts[below(count)] *= prime;
  parts[below(count)] *= whole;
  return parts;
}

TypedAttr Dice::number(Type type) {
  bool takesHint = !hints.empty() && percent(20);
  if (auto real = dyn_cast<FloatType>(type)) {
    const llvm::fltSemantics &format = real.getFloatSemantics();
    using Limits = std::numeric_limits<double>;
    APFloat value(takesHint ? static_cast<double>(hint())
                            : oneOf({0.0, 0.0, 1.0, 1.0, 2.0, 0.5, 3.0, 0.1,
                                     Limits::infinity(), Limits::quiet_NaN()}));
    bool isInexact = false;
    value.convert(format, APFloat::rmNearestTiesToEven, &isInexact);
    if (percent(10))
      value = percent(50) ? APFloat::getLargest(format)
                          : APFloat::getSmallest(format);
    if (percent(35) && APFloat::semanticsHasSignedRepr(format))
      value.changeSign();
    return FloatAttr::get(type, value);
  }
  unsigned width = std::max(storedBitWidth(type), 1U);
  int64_t small =
      takesHint ? hint()
      : percent(70)
          ? between(0, 8)
          : oneOf<int64_t>({-1, -1, -2, -3, 16, width - 1, width, 255, 256});
  APInt value = APInt(64, small, /*isSigned=*/true).sextOrTrunc(width);
  if (percent(type.isIndex() ? 4 : 15))
    value =
        oneOf({APInt::getSignedMinValue(width), APInt::getSignedMaxValue(width),
               APInt::getOneBitSet(width, below(width))});
  return IntegerAttr::get(type, value.sextOrTrunc(storedBitWidth(type)));
}
