#include "Proofs/Instances.h"

#include "llvm/ADT/STLExtras.h"

using namespace refold::proofs;

static const char *const shapeType = "!shape.shape";
static const char *const sizeType = "!shape.size";

static Text extents(Function &f, int64_t rank) {
  return f.argument(shaped("tensor", {rank}, "index"));
}

/// A shape of `rank` that may be an error.
static Text shape(Function &f, int64_t rank) {
  Text error = f.op(shapeType, "shape.meet {1}, {2} : {0}, {0} -> {0}",
                    f.op(shapeType, "shape.const_shape [] : {0}"),
                    f.op(shapeType, "shape.const_shape [0] : {0}"));
  return f.op(
      shapeType, "arith.select {1}, {2}, {3} : {0}", f.argument("i1"),
      f.op(shapeType, "shape.from_extent_tensor {1} : {1:t}", extents(f, rank)),
      error);
}

/// A size that may be an error.
static Text size(Function &f) {
  auto plain = [&] {
    return f.op(sizeType, "shape.index_to_size {1}", f.argument("index"));
  };
  return f.op(sizeType, "shape.meet {1}, {2} : {0}, {0} -> {0}", plain(),
              plain());
}

static void apply(Function &f, const std::string &result, const char *name,
                  const std::vector<Text> &operands) {
  std::vector<std::string> types;
  types.reserve(operands.size());
  for (const Text &operand : operands)
    types.push_back(operand.type);
  f.keep(f.op(result, "\"shape.{1}\"({2}) : ({3}) -> {0}", name,
              listed(operands), listed(types)));
}

static void split(Function &f, const Text &whole, const Text &position,
                  const char *partType) {
  f.raw(llvm::formatv("%parts:2 = \"shape.split_at\"({0}, {1}) : ({0:t}, "
                      "index) -> ({2}, {2})",
                      whole, position, partType));
  f.keep({"%parts#0", partType});
  f.keep({"%parts#1", partType});
}

static void addUnary(Instances &set, int64_t rank) {
  Function f(set);
  Text s = shape(f, rank), e = extents(f, rank), n = size(f),
       i = f.argument("index");
  std::string anyExtents = "tensor<?xindex>";
  for (const char *name : {"rank", "num_elements"}) {
    apply(f, sizeType, name, {s});
    apply(f, "index", name, {e});
  }
  apply(f, anyExtents, "to_extent_tensor", {s});
  apply(f, sizeType, "get_extent", {s, n});
  for (const char *name : {"shape_eq", "is_broadcastable"})
    apply(f, "i1", name, {s, s});
  for (const char *name : {"broadcast", "any"})
    apply(f, shapeType, name, {s});
  apply(f, "i1", "shape_eq", {s});
  apply(f, "i1", "is_broadcastable", {s});
  split(f, s, i, shapeType);
  for (const auto &[from, start] : {std::pair(s, n), std::pair(e, i)})
    f.keep(
        f.op(start.type,
             "shape.reduce({1}, {2}) : {1:t} -> {0} {{ ^bb0(%i: index, %e: "
             "{0}, %t: {0}): "
             "%x = shape.add %t, %e : {0}, {0} -> {0} shape.yield %x : {0} }",
             from, start));

  Text list = f.argument(shaped("tensor", {rank})),
       pair =
           f.op("!shape.value_shape",
                "shape.with_shape {1}, {2} : {1:t}, {2:t}", list, shape(f, 1));
  apply(f, shapeType, "value_as_shape", {list});
  apply(f, shapeType, "value_as_shape", {pair});
  apply(f, list.type, "value_of", {pair});
  apply(f, shapeType, "shape_of",
        {f.op(pair.type, "shape.with_shape {1}, {2} : {1:t}, {2:t}", pair,
              shape(f, 1))});
  for (const char *kind : {"tensor", "memref"}) {
    Text value =
        f.argument(rank == dynamic ? kind + std::string("<*xi32>")
                                   : shaped(kind, Sizes(rank, dynamic)));
    apply(f, anyExtents, "shape_of", {value});
    apply(f, sizeType, "dim", {value, n});
  }
  if (rank == 0)
    return;
  apply(f, "index", "get_extent", {e, i});
  Text wide = f.op(e.type, "arith.index_cast {1} : {1:t} to {0}", list);
  f.keep(f.op("index", "tensor.extract {1}[{2}] : {1:t}", wide, i));
  f.keep(f.op("index", "tensor.dim {1}, {2} : {1:t}", wide, i));
}

static void addBinary(Instances &set, const Sizes &ranks) {
  Function f(set);
  Text a = shape(f, ranks[0]), b = shape(f, ranks[1]);
  for (const char *name : {"broadcast", "concat", "meet", "min", "max"})
    apply(f, shapeType, name, {a, b});
  for (const char *name : {"shape_eq", "is_broadcastable"})
    apply(f, "i1", name, {a, b});
  apply(f, "tensor<?xindex>", "broadcast",
        {extents(f, ranks[0]), extents(f, ranks[1])});
  f.keep(f.op(shapeType, "arith.select {1}, {2}, {3} : {0}", f.argument("i1"),
              a, b));
  for (const char *name : {"cstr_eq", "cstr_broadcastable"})
    apply(f, "!shape.witness", name, {a, b});
}

static void addSplits(Instances &set) {
  for (int64_t rank : Sizes{0, 1, 2, 3, 4, dynamic}) {
    Function f(set);
    split(f, extents(f, rank), f.argument("index"), "tensor<?xindex>");
  }
}

static void addOthers(Instances &set) {
  Function f(set);
  for (const char *name : {"add", "mul", "div", "min", "max", "meet"})
    apply(f, sizeType, name, {size(f), size(f)});
  for (const char *name : {"add", "mul", "div", "meet"})
    apply(f, "index", name, {f.argument("index"), f.argument("index")});
  f.keep(f.op(sizeType, "arith.select {1}, {2}, {3} : {0}", f.argument("i1"),
              size(f), size(f)));
  apply(f, "index", "size_to_index", {size(f)});
  apply(f, shapeType, "from_extents", {size(f), f.argument("index")});
  f.keep(f.op("tensor<2xindex>", "shape.const_shape [2, 3] : {0}"));
  for (const Sizes &ranks :
       std::vector<Sizes>{{1, 2, 3}, {2, 2, 2}, {2, 0, 1}}) {
    std::vector<Text> three = {shape(f, ranks[0]), shape(f, ranks[1]),
                               shape(f, ranks[2])};
    apply(f, shapeType, "broadcast", three);
    apply(f, "i1", "is_broadcastable", three);
    apply(f, "i1", "shape_eq", three);
  }
  apply(f, "tensor<?xindex>", "to_extent_tensor",
        {f.op(shapeType, "shape.concat {1}, {1} : {0}, {0} -> {0}",
              f.argument(shapeType))});
  apply(f, "index", "size_to_index",
        {f.op(sizeType, "shape.add {1}, {1} : {0}, {0} -> {0}",
              f.argument(sizeType))});

  for (const char *narrow : {"i32", "i64"}) {
    Text one = f.op(narrow, "arith.index_cast {1} : index to {0}",
                    f.argument("index"));
    Text list =
        f.op(shaped("tensor", {2}, narrow),
             "tensor.from_elements {1}, {2} : {0}", one, f.argument(narrow));
    f.keep(
        f.op("tensor<2xindex>", "arith.index_cast {1} : {1:t} to {0}", list));
  }
  f.keep(f.op(
      "i32", "arith.index_cast {1} : index to {0}",
      f.op("index", "arith.index_cast {1} : i32 to {0}", f.argument("i32"))));
  f.raw(llvm::formatv(
      "%u0 = shape.const_shape [1] : !shape.shape %u1 = shape.const_size 1 %u2 "
      "= shape.const_witness true "
      "%u3 = shape.from_extent_tensor {0} : {0:t} %u4 = shape.index_to_size "
      "{1} "
      "%u5 = shape.with_shape {0}, {0} : {0:t}, {0:t} %true = arith.constant "
      "true cf.assert %true, \"\" "
      "%w = shape.cstr_require {2}, \"\" %no = shape.const_witness false %all "
      "= shape.assuming_all %w, %w "
      "%none = shape.assuming_all %no, %w shape.assuming %all {{ } "
      "shape.assuming %none {{ }",
      extents(f, 1), f.argument("index"), f.argument("i1")));
}

void refold::proofs::addShapeInstances(std::vector<Instances> &all) {
  for (const char *sequence :
       {"refold_lower_shapes", "refold_lower_shapes_checked"}) {
    Instances &unary = all.emplace_back(Instances{
        "ranks 0 to 4 and unknown, errors included, checked or not", sequence});
    for (int64_t rank : Sizes{0, 1, 2, 3, 4, dynamic})
      addUnary(unary, rank);
    addOthers(all.emplace_back(
        Instances{"any sizes, errors and witnesses, and three shapes at once",
                  sequence}));
  }
  addSplits(
      all.emplace_back(Instances{"ranks 0 to 4 and unknown, weighing cost",
                                 "refold_lower_shapes_checked",
                                 {"weigh_cost=true"}}));
  Instances &binary = all.emplace_back(
      Instances{"each pair of ranks 0 to 4 and unknown, errors included",
                "refold_lower_shapes"});
  for (const Sizes &ranks : everyList(2, {0, 1, 2, 3, 4, dynamic}))
    addBinary(binary, ranks);
}
