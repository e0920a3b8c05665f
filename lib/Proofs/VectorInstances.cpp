#include "Proofs/Instances.h"

#include "llvm/ADT/STLExtras.h"

using namespace refold::proofs;

static std::string vector(const Sizes &sizes, llvm::StringRef element = "i32") {
  return shaped("vector", sizes, element);
}

enum class Masking : uint8_t { None, Arbitrary, Created };

/// Reduces the dims of `source` whose bit is set in `which`.
static void reduce(Function &f, const Text &source, const Sizes &sizes,
                   unsigned which, llvm::StringRef element,
                   llvm::StringRef kind, Masking masking) {
  Sizes dims, kept;
  for (auto [dim, size] : llvm::enumerate(sizes))
    which >> dim & 1 ? dims.push_back(static_cast<int64_t>(dim))
                     : kept.push_back(size);
  Text acc = f.argument(vector(kept, element));
  std::string text = llvm::formatv(
      "vector.multi_reduction <{0}>, {1}, {2} [{3}] : {1:t} to {2:t}", kind,
      source, acc, listed(dims));
  std::string maskType = vector(sizes, "i1");
  if (masking == Masking::None)
    return f.keep(f.op(acc.type, "{1}", text));
  Text mask = masking == Masking::Arbitrary
                  ? f.argument(maskType)
                  : f.op(maskType, "vector.create_mask {1} : {0}",
                         f.indices(sizes.size()));
  f.keep(f.op(acc.type, "vector.mask {1} {{ {2} } : {1:t} -> {0}", mask, text));
}

/// Extracts at every depth, at the last static and at dynamic positions.
static void extractAll(Function &f, const Text &view, const Sizes &sizes) {
  for (size_t depth = 1; depth <= sizes.size(); ++depth) {
    Sizes last(sizes.begin(), sizes.begin() + static_cast<int64_t>(depth)),
        rest(sizes.begin() + static_cast<int64_t>(depth), sizes.end());
    for (int64_t &index : last)
      --index;
    for (const std::string &position : {listed(last), f.indices(depth)})
      f.keep(f.op(vector(rest), "vector.extract {1}[{2}] : {0} from {1:t}",
                  view, position));
    if (rest.size() == 1)
      f.keep(f.op("i32", "vector.extract {1}[0] : {0} from {1:t}",
                  f.op(vector(rest), "vector.extract {1}[{2}] : {0} from {1:t}",
                       view, listed(last))));
  }
}

static void reduceAll(Function &f, const Text &view, const Sizes &sizes,
                      llvm::StringRef element) {
  for (unsigned which = 1; which < 1U << sizes.size(); ++which)
    for (Masking masking : {Masking::None, Masking::Arbitrary})
      reduce(f, view, sizes, which, element, "add", masking);
}

static Text transpose(Function &f, const Text &source, const Sizes &sizes,
                      const Sizes &order, llvm::StringRef element = "i32") {
  return f.op(vector(permuted(sizes, order), element),
              "vector.transpose {1}, [{2}] : {1:t} to {0}", source,
              listed(order));
}

static void addFolds(std::vector<Instances> &all) {
  Instances &transposes = all.emplace_back(
      Instances{"each permutation of 2x3, 2x3x2 and 2x1x3, at static and "
                "dynamic positions and each choice of dims, masked or not",
                "refold_fold_vectors"});
  for (const Sizes &sizes : std::vector<Sizes>{{2, 3}, {2, 3, 2}, {2, 1, 3}}) {
    for (const Sizes &order : permutations(sizes.size())) {
      Function f(transposes);
      Sizes result = permuted(sizes, order);
      Text view = transpose(f, f.argument(vector(sizes)), sizes, order);
      extractAll(f, view, result);
      f.keep(transpose(f, view, result, order));
      for (const char *element : {"i32", "f32"})
        reduceAll(f,
                  transpose(f, f.argument(vector(sizes, element)), sizes, order,
                            element),
                  result, element);
      for (const Sizes &source : std::vector<Sizes>{
               {}, {sizes.back()}, {sizes[sizes.size() - 2], 1}}) {
        Text wide = f.op(vector(sizes), "vector.broadcast {1} : {1:t} to {0}",
                         f.argument(vector(source)));
        extractAll(f, wide, sizes);
        f.keep(transpose(f, wide, sizes, order));
      }
    }
  }
  Instances &casts = all.emplace_back(
      Instances{"each cast between 6 splits of 12", "refold_fold_vectors"});
  std::vector<Sizes> splits = {{12},      {2, 6},    {4, 3},
                               {2, 2, 3}, {2, 3, 2}, {3, 1, 4}};
  for (const Sizes &from : splits) {
    for (const Sizes &to : splits) {
      Function f(casts);
      auto cast = [&](const Text &source, const Sizes &sizes,
                      const char *element) {
        return f.op(vector(sizes, element),
                    "vector.shape_cast {1} : {1:t} to {0}", source);
      };
      Text view = cast(f.argument(vector(from)), to, "i32");
      extractAll(f, view, to);
      f.keep(cast(view, {12}, "i32"));
      reduceAll(f, cast(f.argument(vector(from, "f32")), to, "f32"), to, "f32");
    }
  }
}

static std::vector<const char *> kindsOf(llvm::StringRef element) {
  if (element.contains('f'))
    return {"add", "mul", "minimumf", "maximumf", "minnumf", "maxnumf"};
  return {"add", "mul", "minsi", "maxsi", "minui", "maxui", "and", "or", "xor"};
}

static void addKinds(Instances &set) {
  for (const char *element :
       {"i8", "i32", "i64", "f16", "bf16", "f32", "f64"}) {
    for (const char *kind : kindsOf(element)) {
      for (Masking masking :
           {Masking::None, Masking::Arbitrary, Masking::Created}) {
        Function f(set);
        for (unsigned which : {1U, 2U, 3U})
          reduce(f, f.argument(vector({3, 6}, element)), {3, 6}, which, element,
                 kind, masking);
      }
    }
  }
}

static void addLayouts(Instances &set) {
  for (const Sizes &sizes : std::vector<Sizes>{{19},
                                               {8, 8},
                                               {4, 8},
                                               {2, 16},
                                               {17, 3},
                                               {5, 12},
                                               {4, 3, 4},
                                               {2, 1, 7},
                                               {2, 3, 2, 3}}) {
    for (unsigned which = 1; which < 1U << sizes.size(); ++which) {
      for (const char *element : {"i32", "f32"}) {
        Function f(set);
        reduce(f, f.argument(vector(sizes, element)), sizes, which, element,
               "add", Masking::None);
        reduce(f, f.argument(vector(sizes, element)), sizes, which, element,
               "add", Masking::Created);
        reduce(f, f.argument(vector(sizes, element)), sizes, which, element,
               element[0] == 'f' ? "maxnumf" : "minsi", Masking::None);
      }
    }
    Function f(set);
    Sizes whole = sizes;
    whole.front() = dynamic;
    auto read = [&] {
      return f.op(vector(sizes),
                  "vector.transfer_read {1}[{2}], {3} {{in_bounds = [{4}]} : "
                  "{1:t}, {0}",
                  f.argument(shaped("memref", whole)), f.indices(sizes.size()),
                  f.argument("i32"),
                  listed(std::vector<std::string>(sizes.size(), "true")));
    };
    Text difference = f.op(vector(sizes), "arith.subi {1}, {2} : {0}", read(),
                           f.argument(vector(sizes)));
    for (const Text &source : {difference, read()})
      reduce(f, source, sizes, 1U << (sizes.size() - 1), "i32", "xor",
             Masking::None);
  }
}

void refold::proofs::addVectorInstances(std::vector<Instances> &all) {
  addFolds(all);
  const char *kinds = "each kind on 7 element types of 3x6, unmasked and with "
                      "both kinds of mask";
  const char *layouts =
      "each choice of dims of 9 shapes up to rank 4, masked or not";
  for (const char *sequence :
       {"refold_lower_reductions", "refold_lower_reductions_outer"})
    addKinds(all.emplace_back(Instances{kinds, sequence}));
  addKinds(all.emplace_back(
      Instances{kinds, "refold_lower_reductions", {"register_bits=512"}}));
  for (const char *sequence :
       {"refold_lower_reductions_outer", "refold_lower_reductions_reassociate"})
    addLayouts(all.emplace_back(Instances{layouts, sequence}));
  for (const char *bits : {"128", "256", "512"})
    addLayouts(all.emplace_back(Instances{
        layouts + std::string(", in registers of 128, 256 and 512 bits"),
        "refold_lower_reductions",
        {std::string("register_bits=") + bits}}));

  Function f(all.emplace_back(Instances{"3x[2] and 2x3x[2], masked or not",
                                        "refold_lower_reductions"}));
  for (const auto &[sizes, dim] :
       {std::pair("3x[2]", "0"), std::pair("2x3x[2]", "0, 1")}) {
    Text acc = f.argument("vector<[2]xf32>");
    std::string text = llvm::formatv(
        "vector.multi_reduction <add>, {0}, {1} [{2}] : {0:t} to {1:t}",
        f.argument(llvm::formatv("vector<{0}xf32>", sizes)), acc, dim);
    f.keep(f.op(acc.type, "{1}", text));
    f.keep(f.op(acc.type, "vector.mask {1} {{ {2} } : {1:t} -> {0}",
                f.argument(llvm::formatv("vector<{0}xi1>", sizes)), text));
  }
}
