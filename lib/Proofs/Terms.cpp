#include "Proofs/Terms.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace refold;
using namespace refold::proofs;

Expr proofs::both(const Expr &a, const Expr &b) {
  if (a.is_false() || b.is_true() || z3::eq(a, b))
    return a;
  return a.is_true() || b.is_false() ? b : Expr(a && b);
}

Expr proofs::either(const Expr &a, const Expr &b) {
  if (b.is_false() || a.is_true() || z3::eq(a, b))
    return a;
  return a.is_false() || b.is_true() ? b : Expr(a || b);
}

Expr proofs::negated(const Expr &condition) {
  if (condition.is_true() || condition.is_false())
    return condition.ctx().bool_val(condition.is_false());
  return !condition;
}

Expr proofs::given(const Expr &premise, const Expr &conclusion) {
  if (z3::eq(premise, conclusion))
    return premise.ctx().bool_val(true);
  return either(negated(premise), conclusion);
}

Expr proofs::select(const Expr &condition, const Expr &ifTrue,
                    const Expr &ifFalse) {
  if (condition.is_true() || z3::eq(ifTrue, ifFalse))
    return ifTrue;
  return condition.is_false() ? ifFalse : Expr(ite(condition, ifTrue, ifFalse));
}

static z3::expr_vector vectorOf(z3::context &z3, llvm::ArrayRef<Expr> terms) {
  z3::expr_vector result(z3);
  for (const Expr &term : terms)
    result.push_back(term);
  return result;
}

Expr proofs::allOf(z3::context &z3, const Exprs &conditions) {
  return conditions.empty() ? z3.bool_val(true)
                            : mk_and(vectorOf(z3, conditions));
}

static Expr resultOr(Z3_ast result, const Expr &term) {
  return result ? Expr(z3::expr(term.ctx(), result)) : term;
}

Expr proofs::simplified(const Expr &term) {
  return term.num_args() == 0 ? term
                              : resultOr(Z3_simplify(term.ctx(), term), term);
}

Expr proofs::expanded(const Expr &term) {
  if (term.num_args() == 0)
    return term;
  z3::params sums(term.ctx());
  sums.set("som", true);
  sums.set("som_blowup", 1000U);
  return resultOr(Z3_simplify_ex(term.ctx(), term, sums), term);
}

Expr proofs::valueOf(const z3::model &model, const Expr &term) {
  Z3_ast value = nullptr;
  bool isDone =
      Z3_model_eval(term.ctx(), model, term, /*model_completion=*/true, &value);
  return resultOr(isDone ? value : nullptr, term);
}

Expr proofs::replaced(Expr term, llvm::ArrayRef<Expr> from,
                      llvm::ArrayRef<Expr> to) {
  return term.substitute(vectorOf(term.ctx(), from), vectorOf(term.ctx(), to));
}

Expr proofs::callOf(const std::string &name, const Exprs &arguments,
                    const z3::sort &result) {
  z3::sort_vector domain(result.ctx());
  for (const Expr &argument : arguments)
    domain.push_back(argument.get_sort());
  return z3::function(name.c_str(), domain,
                      result)(vectorOf(result.ctx(), arguments));
}

void proofs::forEachPart(const Expr &term,
                         llvm::function_ref<void(const Expr &)> visit) {
  llvm::DenseSet<unsigned> seen;
  for (Exprs pending = {term}; !pending.empty();) {
    Expr part = pending.back();
    pending.pop_back();
    if (!seen.insert(part.id()).second)
      continue;
    visit(part);
    for (unsigned i = 0; i < part.num_args(); ++i)
      pending.emplace_back(part.arg(i));
  }
}

bool proofs::isKind(const Expr &term, Z3_decl_kind kind) {
  return term.decl().decl_kind() == kind;
}

Expr proofs::signedConstant(z3::context &z3, const llvm::APInt &number) {
  return z3.int_val(llvm::toString(number, 10, /*Signed=*/true).c_str());
}

Expr proofs::bitsConstant(z3::context &z3, const llvm::APInt &bits) {
  return z3.bv_val(llvm::toString(bits, 10, /*Signed=*/false).c_str(),
                   bits.getBitWidth());
}

Expr proofs::powerOfTwo(z3::context &z3, unsigned exponent) {
  return signedConstant(z3, llvm::APInt::getOneBitSet(exponent + 2, exponent));
}

Expr proofs::asBits(const Expr &value) {
  z3::context &z3 = value.ctx();
  return value.is_bool() ? select(value, z3.bv_val(1, 1), z3.bv_val(0, 1))
                         : value;
}

Expr proofs::fromBits(const Expr &bits) {
  if (!bits.is_bv() || bits.get_sort().bv_size() != 1)
    return bits;
  return bits.is_numeral() ? simplified(bits == 1) : Expr(bits == 1);
}
