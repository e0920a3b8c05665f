// Which ways to prove or refute a firing are tried, and in what order.

#include "Proofs/Prover.h"

#include "Proofs/Counterexample.h"
#include "Proofs/Refinement.h"
#include "Proofs/Solver.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;
using Answer = Solver::Answer;

StringRef proofs::spell(Outcome outcome) {
  static constexpr StringLiteral names[] = {"proved",  "dead",        "bounded",
                                            "vacuous", "unsupported", "unknown",
                                            "refuted"};
  return names[llvm::to_underlying(outcome)];
}

struct Prover::Session {
  Session() { z3.set_enable_exceptions(false); }
  z3::context z3;
  /// Facts about one element type, which many firings share, by their ID.
  std::map<unsigned, std::pair<Expr, bool>> lemmas;
};

Prover::Prover(unsigned secondsForEachFiring, bool buildsReproducers)
    : seconds(secondsForEachFiring), buildsReproducers(buildsReproducers) {}
Prover::~Prover() = default;

namespace {
/// The goals of a rewrite, with one choice of options.
struct Attempt {
  Attempt(Prover::Session &session, const Rewrite &rewrite,
          Evaluator::Options options)
      : e(session.z3, std::move(options)) {
    stateRefinement(e, rewrite, [&](const Expr &lemma) {
      auto [entry, isNew] =
          session.lemmas.try_emplace(lemma.id(), lemma, false);
      if (isNew)
        entry->second.second = holdsAlways(lemma, e.options.deadline);
      return entry->second.second;
    });
    solver.emplace(e);
  }
  bool isUsable() const { return e.unsupported.empty() && !e.isLate(); }
  bool mayOverflow() const {
    return llvm::any_of(e.goals, [](const Goal &goal) {
      return goal.aspect == Goal::Aspect::Overflow;
    });
  }

  Evaluator e;
  std::optional<Solver> solver;
};

/// All attempts on one rewrite at one `vscale`.
class Search {
public:
  Search(Prover::Session &session, Rewrite &rewrite, int64_t vscale,
         Clock::time_point deadline)
      : session(session), rewrite(rewrite), vscale(vscale), deadline(deadline) {
  }
  /// For `Refuted`, the details are left in `refutation`.
  Verdict run();

  std::unique_ptr<Attempt> refutation;
  bool isScalable = false;

private:
  using Adjust = function_ref<void(Evaluator::Options &)>;
  std::unique_ptr<Attempt> attempt(unsigned depth, Adjust adjust);
  /// Takes note that all goals hold. True if that settles the matter.
  bool accept(Attempt &attempt);
  /// True if that settles the matter.
  bool tryAbstractly(unsigned depth, bool unrolls);
  void addOtherEncodings(std::vector<std::unique_ptr<Attempt>> &attempts);
  Verdict tryExactly();
  Verdict refute(std::unique_ptr<Attempt> attempt);

  Prover::Session &session;
  Rewrite &rewrite;
  int64_t vscale;
  Clock::time_point deadline;
  /// What the abstract attempts have come across.
  bool mayGoDeeper = true, hasLoops = false, mayOverflow = false;
  /// The best that has been shown.
  std::optional<Verdict> shown;
};
} // namespace

std::unique_ptr<Attempt> Search::attempt(unsigned depth, Adjust adjust) {
  Evaluator::Options options = rewrite.optionsFor(depth);
  options.vscale = vscale;
  options.deadline = deadline;
  adjust(options);
  auto result = std::make_unique<Attempt>(session, rewrite, std::move(options));
  isScalable |= result->e.limits.contains(scalableLimit.str());
  return result;
}

bool Search::accept(Attempt &attempt) {
  Evaluator &e = attempt.e;
  bool isFull = e.limits.size() == e.limits.count(scalableLimit.str());
  if (e.isRestricted || !attempt.isUsable())
    return false;
  if (!e.assumptions.empty() && areContradictory(e.z3, e.assumptions)) {
    Block *block = rewrite.start->getBlock();
    bool isSure =
        block->isEntryBlock() &&
        block->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>();
    if (isFull)
      shown = Verdict{isSure ? Outcome::Vacuous : Outcome::Dead,
                      "the original is never defined"};
    return isFull;
  }
  shown = Verdict{e.limits.empty() ? Outcome::Proved : Outcome::Bounded,
                  llvm::join(e.limits, ", ")};
  return isFull;
}

bool Search::tryAbstractly(unsigned depth, bool unrolls) {
  for (bool wraps : {false, true}) {
    auto abstract = attempt(depth, [&](Evaluator::Options &options) {
      options.isAbstract = true;
      options.unrolls = unrolls;
      options.wraps = wraps;
    });
    mayGoDeeper = abstract->e.hasSkippedOps;
    hasLoops |= abstract->e.usesInduction;
    auto share = duration_cast<Milliseconds>(deadline - Clock::now()) / 6;
    if (abstract->isUsable() &&
        abstract->solver->solveLinearly(share) == Answer::Holds)
      return accept(*abstract);
    if (!abstract->mayOverflow())
      break;
    mayOverflow = true;
  }
  return false;
}

Verdict Search::refute(std::unique_ptr<Attempt> attempt) {
  if (!attempt->e.approximated.empty())
    return {Outcome::Unsupported, attempt->e.approximated};
  refutation = std::move(attempt);
  return {Outcome::Refuted};
}

/// Each of these suits some goals far better.
void Search::addOtherEncodings(
    std::vector<std::unique_ptr<Attempt>> &attempts) {
  auto add = [&](Encoding encoding, bool wraps) {
    attempts.push_back(
        attempt(Rewrite::anyDepth, [&](Evaluator::Options &options) {
          options.encoding = encoding;
          options.wraps = wraps;
        }));
  };
  if (hasLoops || mayOverflow)
    add(Encoding::Mixed, /*wraps=*/!mayOverflow);
  if (rewrite.uses(
          [](Type type) { return type.isInteger() && !type.isInteger(1); }))
    add(Encoding::Numbers, /*wraps=*/true);
  if (rewrite.uses([](Type type) { return type.isIndex(); }) &&
      rewrite.isOnLanes())
    add(Encoding::Bits, /*wraps=*/true);
}

Verdict Search::tryExactly() {
  auto exact =
      shown ? nullptr
            : attempt(Rewrite::anyDepth, [](Evaluator::Options &options) {
                options.unrolls = true;
              });
  if (exact && !exact->e.unsupported.empty())
    return {Outcome::Unsupported, exact->e.unsupported};
  if (exact && exact->isUsable() && exact->e.isExact &&
      exact->solver->guess(0, 4) == Answer::Fails)
    return refute(std::move(exact));

  std::vector<std::unique_ptr<Attempt>> attempts;
  attempts.push_back(std::move(exact));
  constexpr unsigned roundsAfterBound = 6;
  unsigned lastRound = shown ? roundsAfterBound : UINT_MAX;
  std::string open = "the two differ";
  for (unsigned round = 0; round <= lastRound && Clock::now() < deadline;
       ++round) {
    if (round == 1 && !(shown && hasLoops))
      addOtherEncodings(attempts);
    for (std::unique_ptr<Attempt> &one : attempts) {
      // What holds up to a bound mostly lacks an invariant, which no time
      // finds.
      if (!one || !one->isUsable() || (shown && one->e.usesInduction)) {
        one.reset();
        continue;
      }
      Answer answer = one->solver->solve(round - (one != attempts.front()));
      if (answer == Answer::Open && round == 4 && one == attempts.front())
        answer = one->solver->guess(4, 28);
      if (answer == Answer::Open) {
        open = one == attempts.front() ? one->solver->getGoal().fault : open;
        continue;
      }
      if (answer == Answer::Fails && one->e.isExact)
        return refute(std::move(one));
      if (answer == Answer::Holds && accept(*one))
        return std::move(*shown);
      one.reset();
      if (shown)
        lastRound = std::min(lastRound, round + roundsAfterBound);
    }
    if (round >= 1 &&
        llvm::none_of(attempts, [](auto &one) { return bool(one); }))
      break;
  }
  if (shown)
    return std::move(*shown);
  return {Outcome::Unknown, Clock::now() < deadline
                                ? "found neither a proof nor a counterexample"
                                : "could not rule out in time that " + open};
}

Verdict Search::run() {
  // The less that is known about the operands, the simpler the proof. So look
  // further only where it fails, and trust a counterexample only at the end.
  for (unsigned depth : {0U, 1U, 3U, Rewrite::anyDepth}) {
    if (!mayGoDeeper || (shown && depth != Rewrite::anyDepth))
      continue;
    if (tryAbstractly(depth, /*unrolls=*/false) ||
        (hasLoops && !shown && tryAbstractly(depth, /*unrolls=*/true)))
      return std::move(*shown);
  }
  return tryExactly();
}

Verdict Prover::prove(const Firing &firing) {
  Rewrite rewrite(firing);
  if (!rewrite.unsupported.empty())
    return {Outcome::Unsupported, rewrite.unsupported};
  if (!session)
    session = std::make_unique<Session>();
  Clock::time_point deadline = Clock::now() + std::chrono::seconds(seconds);
  std::atomic<bool> wasInterrupted = false;
  std::optional<Alarm> alarm(std::in_place, deadline, [&] {
    wasInterrupted = true;
    Z3_interrupt(session->z3);
  });

  Verdict worst{Outcome::Vacuous};
  std::unique_ptr<Attempt> refutation;
  for (int64_t vscale : {1, 2, 4}) {
    Search search(*session, rewrite, vscale, deadline);
    Verdict verdict = search.run();
    if (verdict.outcome == Outcome::Dead && search.isScalable)
      verdict = {Outcome::Bounded, scalableLimit.str()};
    refutation = std::move(search.refutation);
    // That the original is undefined at one `vscale` says nothing of another.
    if (worst.outcome == Outcome::Vacuous ||
        (verdict.outcome > worst.outcome &&
         verdict.outcome != Outcome::Vacuous))
      worst = std::move(verdict);
    if (!search.isScalable || worst.outcome > Outcome::Vacuous)
      break;
  }
  alarm.reset();
  if (refutation && !wasInterrupted) {
    Solver &solver = *refutation->solver;
    solver.shrink();
    Goal goal = solver.getGoal();
    worst.detail = describe(refutation->e, solver.getModel(), goal);
    if (buildsReproducers)
      worst.reproducer =
          buildReproducer(refutation->e, solver.getModel(), goal, rewrite);
  } else if (Clock::now() >= deadline && worst.outcome != Outcome::Unknown &&
             worst.outcome > Outcome::Bounded) {
    worst = {Outcome::Unknown, "time ran out"};
  }
  refutation.reset();
  // An interrupted context refuses all further work.
  if (Clock::now() >= deadline)
    session.reset();
  return worst;
}
