#include "Terms/IRBuilder.h"

#include "Pipeline/FaultyFolds.h"
#include "Support/Definitions.h"
#include "Support/Show.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;

void IRBuilder::begin(Operation *newAnchor) {
  anchor = newAnchor;
  builder.setInsertionPoint(anchor);
  created.clear();
  clones.clear();
  hoistedFrom = nullptr;
  hoisted.clear();
  faultySource = nullptr;
  bound.clear();
  effects.clear();
  validForms.makeRoom();
}

void IRBuilder::rollBack() {
  for (Operation *op : created)
    shared.forget(op);
  if (Block *body = std::exchange(hoistedFrom, nullptr))
    for (Operation *op : hoisted)
      op->moveBefore(body->getTerminator());
  for (Operation *op : created) {
    op->dropAllUses();
    op->dropAllReferences();
  }
  // Unlinked first, because an op may lie in another.
  for (Operation *op : created)
    op->remove();
  for (Operation *op : created)
    op->erase();
  created.clear();
}

OperationName IRBuilder::lookUp(StringRef name) {
  // Equal names mostly lie at one address, which is quicker to look up.
  auto &recent =
      recentNames[DenseMapInfo<const void *>::getHashValue(name.data()) %
                  recentNames.size()];
  if (!recent || recent->getStringRef() != name)
    recent = names.try_emplace(name, name, call.getContext()).first->second;
  return *recent;
}

Operation *IRBuilder::verified(Operation *op) {
  if (call.stopped())
    return nullptr;
  OperationName name = op->getName();
  // The verifier of a select takes it that only a shaped one has such a
  // condition.
  bool upsetsVerifier = op->getNumOperands() == 3 && op->getNumResults() == 1 &&
                        isa<ShapedType>(op->getOperand(0).getType()) &&
                        !isa<ShapedType>(op->getResultTypes()[0]) &&
                        name.getStringRef() == "arith.select";
  if (!upsetsVerifier && succeeded(name.verifyInvariants(op)) &&
      succeeded(name.verifyRegionInvariants(op)))
    return op;
  call.fail("the new '" + name.getStringRef() + "' is invalid");
  return nullptr;
}

/// An unranked tensor with the same sizes, which never has rank 0.
static Term withSomeDim(Call &call, Value tensor) {
  auto type = RankedTensorType::get(0, getElementTypeOrSelf(tensor));
  Term empty =
      type.getElementType().isIntOrIndexOrFloat()
          ? call.constant(DenseElementsAttr::get(type, ArrayRef<Attribute>()))
          : call.op("tensor.empty", type, {});
  Term rank = call.op("tensor.rank", call.getIndexType(), Term(tensor));
  return call.select(call.binary(Opcode::Equal, rank, Term::index(0)),
                     call.op("tensor.cast", tensor.getType(), empty), tensor);
}

Value IRBuilder::disguise(Value value) {
  Term same;
  if (auto type = dyn_cast<VectorType>(value.getType())) {
    NamedAttribute corner(
        "static_position",
        builder.getDenseI64ArrayAttr(SmallVector<int64_t>(type.getRank(), 0)));
    Term first =
        call.op("vector.extract", type.getElementType(), Term(value), corner);
    same = call.op("vector.insert", type, {first, value}, corner);
  } else if (isa<UnrankedTensorType>(value.getType())) {
    same = withSomeDim(call, value);
  } else {
    same = call.binary(Opcode::Sub, Term::index(0),
                       call.mul(value, Term::index(-1)));
  }
  SmallVector<Value> built = build(same);
  return built.empty() ? value : built.front();
}

/// An op silently drops an attribute of the wrong class.
void IRBuilder::checkAttributesKept(const Node &node, Operation *op) {
  for (NamedAttribute attribute : node.attributes)
    if (op->getAttr(attribute.getName()) != attribute.getValue())
      call.fail("'" + node.name + "' cannot take " +
                show(attribute.getValue()) + " as '" +
                attribute.getName().getValue() +
                "'; `mlir-opt --mlir-print-op-generic` shows what it takes");
}

Operation *IRBuilder::insertLike(Operation *prototype, ArrayRef<Value> operands,
                                 Types types) {
  Operation *op =
      Operation::create(anchor->getLoc(), prototype->getName(), types, operands,
                        prototype->getRawDictionaryAttrs(),
                        prototype->getPropertiesStorage(), noSuccessors, 0);
  created.push_back(builder.insert(op));
  return op;
}

Operation *IRBuilder::create(const Node &node, ArrayRef<Value> operands) {
  if (call.stopped())
    return nullptr;
  OperationName name = node.knownName ? *node.knownName : lookUp(node.name);
  SmallVector<Value> disguised;
  if (std::optional<unsigned> position =
          misreadOperand(name, operands, node.types, anchor,
                         builder.getInsertionBlock(), callers)) {
    disguised.assign(operands);
    disguised[*position] = disguise(operands[*position]);
    operands = disguised;
  }

  if (Operation *prototype = validForms.find(name, operands, node))
    return insertLike(prototype, operands, node.types);

  if (!mayStandInProgram(name))
    call.fail("there is no op '" + node.name + "'");
  if (call.stopped())
    return nullptr;
  Operation *op = Operation::create(
      anchor->getLoc(), name, node.types, operands, NamedAttrList(),
      node.original ? node.original->getPropertiesStorage() : nullptr, {},
      countRegions(node, name));
  created.push_back(builder.insert(op));
  for (NamedAttribute attribute : node.attributes)
    op->setAttr(attribute.getName(), attribute.getValue());
  checkAttributesKept(node, op);
  if (op->getNumRegions() != 0)
    fillRegions(node, op);
  if (!verified(op))
    return nullptr;
  validForms.add(op, operands, node);
  return op;
}

Value IRBuilder::buildConstant(TypedAttr value) {
  OpBuilder::InsertionGuard guard(builder);
  Value *known = shared.constantFor(value, anchor, builder);
  if (known && *known)
    return *known;
  NamedAttribute attribute(valueName, value);
  Type type = value.getType();
  Node node{Node::Form::Op};
  node.name = "arith.constant";
  node.attributes = attribute;
  node.types = type;
  Operation *op = create(node, {});
  if (!op)
    return {};
  if (known)
    *known = op->getResult(0);
  return op->getResult(0);
}

Value IRBuilder::buildLiteral(Term term) {
  if (!term.isLiteral())
    return call.fail(term.getItem()
                         ? "an attribute is used as a value; see `Constant`"
                         : "an op with no results is used as a value");
  int64_t number = *term.getConstant();
  if (term.isBooleanLiteral())
    return buildConstant(builder.getBoolAttr(number != 0));
  // Looking an attribute up in the context takes a lock.
  IntegerAttr &recent =
      recentIndices[static_cast<uint64_t>(number) % recentIndices.size()];
  if (!recent || recent.getInt() != number)
    recent = builder.getIndexAttr(number);
  return buildConstant(recent);
}

Value IRBuilder::buildDim(const Node &node, ValueRange operands) {
  OpBuilder::InsertionGuard guard(builder);
  Value shaped = operands[0];
  std::optional<int64_t> position = node.operands[1].getConstant();
  auto type = cast<ShapedType>(shaped.getType());
  // Only a size that is sure to exist may be asked for in another place.
  bool isShared = position && type.hasRank() && *position >= 0 &&
                  *position < type.getRank();
  if (isShared) {
    if (Value known = shared.sizeFor(shaped, *position, anchor, builder))
      return known;
  }
  Operation *op = create(
      node, {shaped, isShared ? valueOf(Term::index(*position)) : operands[1]});
  if (!op)
    return {};
  if (isShared)
    shared.rememberSize(shaped, *position, op->getResult(0));
  return op->getResult(0);
}

/// Most new ops compute an index from two others, and so are valid as they are.
Operation *IRBuilder::buildIndexArithmetic(const Node &node,
                                           ArrayRef<Value> operands) {
  OwningOpRef<Operation *> &prototype = arithmetic[node.number];
  if (!prototype)
    prototype = Operation::create(OperationState(anchor->getLoc(), node.name));
  return insertLike(*prototype, operands, node.types);
}

void IRBuilder::checkTurn(const Node &node) {
  StringRef objection = effects.objectionTo(*node.turn);
  if (!objection.empty())
    call.fail(
        (node.name.empty() ? "a body " : "the new '" + node.name.str() + "' ") +
        objection);
  effects.add(*node.turn);
}

void IRBuilder::buildNode(Node &node) {
  Terms values = node.operands;
  if (node.form == Node::Form::Sequence)
    values = values.take_front(node.types.size());
  else if (node.form == Node::Form::Copy)
    values = values.take_until(std::mem_fn(&Term::isEffect));
  SmallVector<Value, 4> operands;
  operands.resize_for_overwrite(values.size());
  for (auto [operand, term] : llvm::zip_first(operands, values))
    operand = valueOf(term);
  if (call.stopped())
    return;

  switch (node.form) {
  case Node::Form::Variable:
    call.fail("a `Variable` is used outside its `Region`, `Map` or `Fold`");
    return;
  case Node::Form::Constant:
    return bind(node,
                buildConstant(cast<TypedAttr>(node.attributes[0].getValue())));
  case Node::Form::Dim:
    return bind(node, buildDim(node, operands));
  case Node::Form::Copy:
    return bind(node, buildCopy(node, operands));
  case Node::Form::Hoist:
    hoist(node.original->getRegion(0).front());
    return bind(node, {});
  case Node::Form::Size:
    return bind(node, buildSize(node, operands[0]));
  case Node::Form::Sequence:
    return bind(node, operands);
  case Node::Form::IndexArithmetic:
  case Node::Form::Op:
    Operation *op = node.form == Node::Form::Op
                        ? create(node, operands)
                        : buildIndexArithmetic(node, operands);
    if (op && op->getNumResults() == 1)
      bind(node, Value(op->getResult(0)));
    else if (op)
      bind(node, SmallVector<Value>(op->getResults()));
  }
}

void IRBuilder::buildEffects(Terms terms) {
  for (Node *node : effectsBehind(terms))
    build(Term::effectOf(node));
}

SmallVector<Value> IRBuilder::build(Terms terms) {
  // A stack of our own, since a chain of ops can be far deeper than the call
  // stack.
  SmallVector<Node *, 32> stack;
  auto push = [&](Terms list) {
    for (Term term : llvm::reverse(list))
      if (term.getNode() && !term.getNode()->built)
        stack.push_back(term.getNode());
  };
  push(terms);
  while (!stack.empty() && !call.stopped()) {
    Node *node = stack.back();
    size_t height = stack.size();
    Terms operands = node->built ? Terms() : node->operands;
    // A running total goes first, so that each step is built next to its use.
    if (operands.size() == 2 && operands[0].getNode() &&
        operands[1].getNode() &&
        operands[0].getNode()->depth < operands[1].getNode()->depth)
      push({operands[1], operands[0]});
    else
      push(operands);
    if (stack.size() != height)
      continue;
    stack.pop_back();
    if (node->built)
      continue;
    buildNode(*node);
    // Not earlier, since the effects in an op's regions are stated before it.
    if (node->turn && call.writeCount != 0)
      checkTurn(*node);
    if (call.stopped() && !faultySource)
      faultySource = node->source;
  }
  SmallVector<Value> values;
  for (Term term : terms)
    if (!term.isEffect() && !call.stopped())
      values.push_back(valueOf(term));
  if (call.stopped())
    values.clear();
  return values;
}
