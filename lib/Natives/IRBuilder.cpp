#include "Natives/IRBuilder.h"

#include "Natives/Table.h"
#include "Pipeline/FaultyFolds.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

void IRBuilder::begin(Operation *newAnchor) {
  anchor = newAnchor;
  builder.setInsertionPoint(anchor);
  created.clear();
  cloned = false;
  hoistedFrom = nullptr;
  hoisted.clear();
  bound.clear();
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

void IRBuilder::hoist(Block &body) {
  if (hoistedFrom) {
    call.fail("a rule can unwrap only one op");
    return;
  }
  hoistedFrom = &body;
  hoisted =
      llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  for (Operation *op : hoisted)
    op->moveBefore(body.getParentOp());
}

OperationName IRBuilder::lookUp(StringRef name) {
  auto found = names.find(name);
  if (found != names.end())
    return found->second;
  OperationName result(name, call.getContext());
  return names.try_emplace(name, result).first->second;
}

Operation *IRBuilder::insert(OperationName name, ValueRange operands,
                             TypeRange types, unsigned regions) {
  if (!name.isRegistered())
    call.fail("there is no op '" + name.getStringRef() + "'");
  if (call.stopped())
    return nullptr;
  Operation *op = Operation::create(anchor->getLoc(), name, types, operands,
                                    NamedAttrList(), nullptr, {}, regions);
  created.push_back(builder.insert(op));
  return op;
}

Operation *IRBuilder::verified(Operation *op) {
  if (call.stopped())
    return nullptr;
  OperationName name = op->getName();
  if (succeeded(name.verifyInvariants(op)) &&
      succeeded(name.verifyRegionInvariants(op)))
    return op;
  call.fail("the new '" + name.getStringRef() + "' is invalid");
  return nullptr;
}

/// Whether the verifier of such an op looks at its types and attributes alone.
static bool isVerifiedByTypes(OperationName name) {
  static constexpr StringLiteral names[] = {
      "tensor.extract",    "vector.extract", "vector.insert",
      "vector.shape_cast", "vector.shuffle", "vector.transpose"};
  return name.getDialectNamespace() == "arith" ||
         llvm::is_contained(names, name.getStringRef());
}

/// An unranked tensor with the same sizes, which never has rank 0.
static Term withSomeDim(Call &call, Value tensor) {
  auto type = RankedTensorType::get(0, getElementTypeOrSelf(tensor));
  Term empty =
      type.getElementType().isIntOrIndexOrFloat()
          ? call.constant(DenseElementsAttr::get(type, ArrayRef<Attribute>()))
          : call.op("tensor.empty", type, {});
  Term rank =
      call.op("tensor.rank", IndexType::get(call.getContext()), Term(tensor));
  return call.choose(Opcode::Select,
                     call.binary(Opcode::Equal, rank, Term::index(0)),
                     call.op("tensor.cast", tensor.getType(), empty), tensor);
}

Value IRBuilder::disguise(Value value) {
  Term same;
  if (auto type = dyn_cast<VectorType>(value.getType())) {
    SmallVector<int64_t> corner(type.getRank(), 0);
    same = call.op("vector.insert", type,
                   {extractAt(call, value, call.indices(corner)), value},
                   NamedAttribute("static_position",
                                  builder.getDenseI64ArrayAttr(corner)));
  } else if (isa<UnrankedTensorType>(value.getType())) {
    same = withSomeDim(call, value);
  } else {
    same = call.binary(Opcode::Sub, Term::index(0),
                       call.mul(value, Term::index(-1)));
  }
  SmallVector<Value> built = build(same);
  return built.empty() ? value : built.front();
}

Operation *IRBuilder::create(OperationName name, ValueRange operands,
                             TypeRange types,
                             ArrayRef<NamedAttribute> attributes) {
  SmallVector<Value> disguised;
  if (std::optional<unsigned> position =
          call.stopped()
              ? std::nullopt
              : misreadOperand(name, operands, types, anchor,
                               builder.getInsertionBlock(), callers)) {
    disguised = operands;
    disguised[*position] = disguise(operands[*position]);
    operands = disguised;
  }
  Operation *op = insert(name, operands, types, /*regions=*/0);
  if (!op)
    return nullptr;
  SmallVector<const void *, 16> form = {name.getAsOpaquePointer()};
  for (OpOperand &operand : op->getOpOperands())
    form.push_back(operand.get().getType().getAsOpaquePointer());
  form.push_back(nullptr);
  for (OpResult result : op->getResults())
    form.push_back(result.getType().getAsOpaquePointer());
  for (NamedAttribute attribute : attributes) {
    op->setAttr(attribute.getName(), attribute.getValue());
    form.append({attribute.getName().getAsOpaquePointer(),
                 attribute.getValue().getAsOpaquePointer()});
  }
  // Verifying an op costs twice as much as building it.
  if (validForms.contains(form))
    return op;

  // An op silently drops an attribute of the wrong class.
  for (NamedAttribute attribute : attributes)
    if (op->getAttr(attribute.getName()) != attribute.getValue())
      call.fail("'" + name.getStringRef() + "' cannot take " +
                show(attribute.getValue()) + " as '" +
                attribute.getName().getValue() +
                "'; `mlir-opt --mlir-print-op-generic` shows what it takes");
  if (!verified(op))
    return nullptr;
  constexpr size_t formLimit = 4096;
  if (validForms.size() < formLimit && isVerifiedByTypes(name))
    validForms.insert(ArrayRef(form).copy(formStorage));
  return op;
}

Operation *IRBuilder::createWithBodies(StringRef name, StringRef yield,
                                       ValueRange operands, TypeRange types,
                                       TypeRange argumentTypes,
                                       ArrayRef<Body> bodies) {
  Operation *op = insert(lookUp(name), operands, types, bodies.size());
  if (!op)
    return nullptr;
  OpBuilder::InsertionGuard guard(builder);
  for (auto [region, body] : llvm::zip_equal(op->getRegions(), bodies)) {
    Block *block = builder.createBlock(
        &region, {}, argumentTypes,
        SmallVector<Location>(argumentTypes.size(), op->getLoc()));
    size_t outside = bound.size();
    SmallVector<Value> yielded = body(*block);
    create(lookUp(yield), yielded, {});
    while (bound.size() > outside)
      bound.pop_back_val()->built = nullptr;
  }
  return verified(op);
}

void IRBuilder::bind(Node &node, ValueRange results) {
  MutableArrayRef<Value> values = call.allocate<Value>(node.types.size());
  if (!call.stopped())
    llvm::copy(results, values.begin());
  node.built = values.data();
  bound.push_back(&node);
}

Value IRBuilder::buildConstant(TypedAttr value) {
  OpBuilder::InsertionGuard guard(builder);
  Value *known = shared.constantFor(value, anchor, builder);
  if (known && *known)
    return *known;
  Operation *op = create(lookUp("arith.constant"), {}, value.getType(),
                         NamedAttribute(valueName, value));
  if (!op)
    return {};
  if (known)
    *known = op->getResult(0);
  return op->getResult(0);
}

Value IRBuilder::valueOf(Term term) {
  if (Value value = term.getValue())
    return value;
  if (Node *node = term.getNode())
    return node->built[term.getResultNumber()];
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
  Operation *op =
      create(lookUp(node.name),
             {shaped, isShared ? valueOf(Term::index(*position)) : operands[1]},
             node.types);
  if (!op)
    return {};
  if (isShared)
    shared.rememberSize(shaped, *position, op->getResult(0));
  return op->getResult(0);
}

SmallVector<Value> IRBuilder::buildInlined(const Node &node,
                                           ValueRange arguments) {
  Block &body = node.source->getRegion(0).front();
  cloned = true;
  IRMapping mapping;
  mapping.map(body.getArguments(), arguments);
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping)
        ->walk<WalkOrder::PreOrder>(
            [&](Operation *clone) { created.push_back(clone); });
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

/// The operands that are built in front of the op and not in its regions.
static Terms outerOperands(Call &call, const Node &node) {
  size_t count = node.types.size();
  switch (node.opcode) {
  case Opcode::If:
  case Opcode::Tabulate:
    return node.operands.take_front();
  case Opcode::Loop: {
    SmallVector<Term, 4> operands = {Term::index(0), node.operands[0],
                                     Term::index(1)};
    llvm::append_range(operands, node.operands.slice(2 + count, count));
    return call.keep<Term>(operands);
  }
  default:
    return node.operands;
  }
}

Operation *IRBuilder::buildWithRegions(const Node &node, ValueRange operands) {
  if (node.opcode == Opcode::If)
    return createWithBodies("scf.if", "scf.yield", operands, node.types, {},
                            {[&](Block &) { return build(node.operands[1]); },
                             [&](Block &) { return build(node.operands[2]); }});

  bool isLoop = node.opcode == Opcode::Loop;
  Terms variables =
      node.operands.slice(1, 1 + (isLoop ? node.types.size() : 0));
  auto body = [&](Block &block) {
    for (auto [variable, argument] : llvm::zip(variables, block.getArguments()))
      bind(*variable.getNode(), argument);
    return build(node.operands.take_back(node.types.size()));
  };
  SmallVector<Type> argumentTypes = llvm::map_to_vector(
      variables, [&](Term variable) { return call.typeOf(variable); });
  return createWithBodies(isLoop ? "scf.for" : "tensor.generate",
                          isLoop ? "scf.yield" : "tensor.yield", operands,
                          node.types, argumentTypes, {body});
}

/// Most new ops compute an index from two others, and so are valid as they are.
Operation *IRBuilder::buildIndexArithmetic(const Node &node,
                                           ValueRange operands) {
  if (node.opcode < Opcode::Add || node.opcode >= Opcode::Equal ||
      !node.types[0].isIndex() || operands[0].getType() != node.types[0] ||
      operands[1].getType() != node.types[0])
    return nullptr;
  std::optional<OperationName> &name =
      arithmeticNames[llvm::to_underlying(node.opcode) -
                      llvm::to_underlying(Opcode::Add)];
  if (!name)
    name = lookUp(node.name);
  return insert(*name, operands, node.types, /*regions=*/0);
}

void IRBuilder::buildNode(Node &node) {
  SmallVector<Value, 4> operands;
  for (Term operand : outerOperands(call, node))
    operands.push_back(valueOf(operand));
  if (call.stopped())
    return;

  Operation *op = nullptr;
  switch (node.opcode) {
  case Opcode::Variable:
    call.fail("a Variable is used outside its Loop or Tabulate");
    return;
  case Opcode::Constant:
    return bind(node,
                buildConstant(cast<TypedAttr>(node.attributes[0].getValue())));
  case Opcode::Dim:
    return bind(node, buildDim(node, operands));
  case Opcode::Inline:
    return bind(node, buildInlined(node, operands));
  case Opcode::If:
  case Opcode::Loop:
  case Opcode::Tabulate:
    op = buildWithRegions(node, operands);
    break;
  default:
    op = buildIndexArithmetic(node, operands);
    if (!op)
      op = create(lookUp(node.name), operands, node.types, node.attributes);
  }
  if (op)
    bind(node, op->getResults());
}

SmallVector<Value> IRBuilder::build(Terms terms) {
  // A stack of our own, since a chain of ops can be far deeper than the call
  // stack. The flag says that the node's operands are done.
  SmallVector<std::pair<Node *, bool>, 32> stack;
  auto push = [&](Terms list) {
    for (Term term : llvm::reverse(list))
      if (term.getNode() && !term.getNode()->built)
        stack.emplace_back(term.getNode(), false);
  };
  push(terms);
  while (!stack.empty() && !call.stopped()) {
    auto [node, isReady] = stack.pop_back_val();
    if (node->built)
      continue;
    if (isReady) {
      buildNode(*node);
      continue;
    }
    stack.emplace_back(node, true);
    // A running total goes first, so that each step is built next to its use.
    Terms operands = outerOperands(call, *node);
    if (operands.size() == 2 && operands[0].getNode() &&
        operands[1].getNode() &&
        operands[0].getNode()->depth < operands[1].getNode()->depth)
      push({operands[1], operands[0]});
    else
      push(operands);
  }
  if (call.stopped())
    return {};
  return llvm::map_to_vector(terms, [&](Term term) { return valueOf(term); });
}
