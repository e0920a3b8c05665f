#include "Proofs/Instances.h"

#include "llvm/ADT/STLExtras.h"

using namespace refold::proofs;
using llvm::formatv;

static std::string tensor(const Sizes &sizes) {
  return shaped("tensor", sizes);
}

namespace {
/// A tensor in a function under construction.
struct View {
  Text value;
  Sizes sizes;
};

/// A reshape between `fine` and `coarse` sizes.
struct Grouping {
  /// Bit i of `cuts` starts a new group after dim i.
  Grouping(Sizes sizes, unsigned cuts) : fine(std::move(sizes)) {
    for (size_t dim = 0; dim < fine.size(); ++dim) {
      bool starts = dim == 0 || (cuts >> (dim - 1) & 1);
      if (starts)
        coarse.push_back(1);
      text += (dim == 0 ? "[" : starts ? "], [" : ", ") + std::to_string(dim);
      coarse.back() = coarse.back() == dynamic || fine[dim] == dynamic
                          ? dynamic
                          : coarse.back() * fine[dim];
    }
    text = "[" + text + "]]";
  }
  /// Between `rank` unit dims and rank 0.
  explicit Grouping(size_t rank) : fine(rank, 1), text("[]") {}

  View expand(Function &f, const Text &source) const {
    return {
        f.op(tensor(fine),
             "tensor.expand_shape {1} {2} output_shape [{3}] : {1:t} into {0}",
             source, text, f.mixed(fine)),
        fine};
  }
  View collapse(Function &f, const Text &source) const {
    return {f.op(tensor(coarse),
                 "tensor.collapse_shape {1} {2} : {1:t} into {0}", source,
                 text),
            coarse};
  }
  View either(Function &f, bool expands) const {
    return expands ? expand(f, f.argument(tensor(coarse)))
                   : collapse(f, f.argument(tensor(fine)));
  }

  Sizes fine, coarse;
  std::string text;
};
} // namespace

static std::vector<Grouping> groupings(const Sizes &fine) {
  std::vector<Grouping> all;
  for (unsigned cuts = 0; !fine.empty() && cuts + 1 < 1U << (fine.size() - 1);
       ++cuts)
    all.emplace_back(fine, cuts);
  return all;
}

static std::vector<Grouping> groupings(size_t maxRank, const Sizes &choices) {
  std::vector<Grouping> all = {Grouping(1), Grouping(2)};
  for (size_t rank = 2; rank <= maxRank; ++rank)
    for (const Sizes &fine : everyList(rank, choices))
      llvm::append_range(all, groupings(fine));
  return all;
}

static void read(Function &f, const View &view) {
  f.keep(f.op("i32", "tensor.extract {1}[{2}] : {1:t}", view.value,
              f.indices(view.sizes.size())));
  if (!view.sizes.empty())
    f.keep(
        f.op("index", "tensor.dim {1}, {2} : {1:t}", view.value, f.indices(1)));
}

static View argument(Function &f, const Sizes &sizes) {
  return {f.argument(tensor(sizes)), sizes};
}

static View empty(Function &f, const Sizes &sizes) {
  return {f.op(tensor(sizes), "tensor.empty({1}) : {0}", f.dynamicOnly(sizes)),
          sizes};
}

static void addReshapes(std::vector<Instances> &all) {
  for (bool expands : {true, false}) {
    Instances &set =
        all.emplace_back(Instances{"each grouping up to rank 4, each size 3 or "
                                   "dynamic, and up to rank 3 also 1",
                                   "refold_fold_tensors"});
    std::vector<Grouping> each = groupings(3, {1, 3, dynamic});
    for (const Sizes &fine : everyList(4, {3, dynamic}))
      llvm::append_range(each, groupings(fine));
    for (const Grouping &grouping : each) {
      Function f(set);
      View view = grouping.either(f, expands);
      read(f, view);
      if (grouping.fine.size() < 4)
        read(f,
             {f.op(view.value.type, "tensor.insert {1} into {2}[{3}] : {0}",
                   f.argument("i32"), view.value, f.indices(view.sizes.size())),
              view.sizes});
    }
  }
}

static void addPairs(std::vector<Instances> &all) {
  Instances &set =
      all.emplace_back(Instances{"each pair of groupings up to rank 4, sizes 2 "
                                 "or dynamic, at rank 4 one dynamic",
                                 "refold_fold_tensors"});
  for (const Grouping &inner : groupings(4, {2, dynamic})) {
    if (inner.fine.size() == 4 && llvm::count(inner.fine, dynamic) > 1)
      continue;
    for (const Grouping &outer : groupings(inner.fine)) {
      Function f(set);
      f.keep(outer.collapse(f, inner.either(f, /*expands=*/true).value).value);
    }
    for (const Grouping &outer : groupings(inner.coarse)) {
      Function f(set);
      f.keep(outer.collapse(f, inner.either(f, /*expands=*/false).value).value);
      f.keep(inner.expand(f, outer.either(f, /*expands=*/true).value).value);
    }
    Function f(set);
    View flat = inner.either(f, /*expands=*/false);
    f.keep(inner.expand(f, flat.value).value);
    f.keep(f.op("tensor<?xi32>",
                "tensor.reshape {1}({2}) : ({1:t}, {2:t}) -> {0}", flat.value,
                f.argument("tensor<1xindex>")));
  }
  Instances &regrouped = all.emplace_back(
      Instances{"each pair of 8 splits of 12", "refold_fold_tensors"});
  std::vector<Sizes> splits = {{2, 6},    {6, 2},    {3, 4},    {1, 12},
                               {2, 3, 2}, {2, 2, 3}, {3, 4, 1}, {1, 6, 2}};
  for (const Sizes &from : splits) {
    for (const Sizes &to : splits) {
      Function f(regrouped);
      f.keep(
          Grouping(to, 0)
              .expand(f, Grouping(from, 0).either(f, /*expands=*/false).value)
              .value);
    }
  }
}

/// The offsets, sizes and strides of a slice, with dynamic offsets and strides.
static std::string window(Function &f, const Sizes &sizes) {
  return formatv("[{0}] [{1}] [{2}]", f.indices(sizes.size()), f.mixed(sizes),
                 f.indices(sizes.size()));
}

static Sizes withoutUnits(Sizes sizes) {
  llvm::erase(sizes, 1);
  return sizes;
}

static void addSlices(std::vector<Instances> &all) {
  Instances &set = all.emplace_back(
      Instances{"slices up to rank 3 with dynamic offsets and strides, sizes "
                "1, 2 or dynamic, unit dims kept or dropped",
                "refold_fold_tensors"});
  for (size_t rank = 1; rank <= 3; ++rank) {
    for (const Sizes &sizes : everyList(rank, {1, 2, dynamic})) {
      for (const Sizes &part : {sizes, withoutUnits(sizes)}) {
        Function f(set);
        View whole = argument(f, Sizes(rank, dynamic));
        read(f,
             {f.op(tensor(part), "tensor.extract_slice {1}{2} : {1:t} to {0}",
                   whole.value, window(f, sizes)),
              part});
        read(f, {f.op(whole.value.type,
                      "tensor.insert_slice {1} into {2}{3} : {1:t} into {0}",
                      f.argument(tensor(part)), whole.value, window(f, sizes)),
                 whole.sizes});
      }
    }
  }
  for (const Sizes &sizes : everyList(2, {1, dynamic})) {
    for (const Sizes &inner : {sizes, withoutUnits(sizes)}) {
      for (const Sizes &outer : everyList(inner.size(), {1, dynamic})) {
        Function f(set);
        Text first =
            f.op(tensor(inner), "tensor.extract_slice {1}{2} : {1:t} to {0}",
                 f.argument(tensor({dynamic, dynamic})), window(f, sizes));
        f.keep(f.op(tensor(withoutUnits(outer)),
                    "tensor.extract_slice {1}{2} : {1:t} to {0}", first,
                    window(f, outer)));
      }
    }
  }
  Instances &reshaped = all.emplace_back(
      Instances{"slices of each grouping up to rank 3, sizes 1, 4 or dynamic",
                "refold_fold_tensors"});
  for (const Grouping &grouping : groupings(3, {1, 4, dynamic})) {
    for (bool expands : {true, false}) {
      const Sizes &whole = expands ? grouping.fine : grouping.coarse;
      for (size_t along = 0; along < whole.size(); ++along) {
        Sizes sizes(whole.size(), 1);
        sizes[along] = dynamic;
        Function f(reshaped);
        Text view = grouping.either(f, expands).value;
        f.keep(f.op("tensor<?xi32>",
                    "tensor.extract_slice {1}{2} : {1:t} to {0}", view,
                    window(f, sizes)));
        if (expands || whole[along] < 4)
          continue;
        sizes[along] = 2;
        Sizes ones(whole.size(), 1), offsets(whole.size(), 0);
        offsets[along] = 1;
        f.keep(f.op("tensor<2xi32>",
                    "tensor.extract_slice {1}[{2}] [{3}] [{4}] : {1:t} to {0}",
                    view, listed(offsets), listed(sizes), listed(ones)));
      }
    }
  }
}

/// Reads `view`, of rank 2, where the rules must build no branch.
static void readInLinalgBody(Function &f, const Text &view) {
  f.keep(f.op("tensor<4xi32>",
              "linalg.map ins({1}, {2} : {1:t}, {2:t}) outs({3} : {0}) "
              "(%i: index, %j: index, %old: i32) {{ "
              "%x = tensor.extract {4}[%i, %j] : {4:t} linalg.yield %x : i32 }",
              f.argument("tensor<4xindex>"), f.argument("tensor<4xindex>"),
              f.argument("tensor<4xi32>"), view));
}

static void addLinalgBodies(std::vector<Instances> &all) {
  Instances &set = all.emplace_back(
      Instances{"reads in a linalg body, at rank 2", "refold_fold_tensors"});
  auto add = [&](const Sizes &sizes, const char *format) {
    Function f(set);
    readInLinalgBody(f, f.op(tensor(sizes), format, f.argument(tensor({3, 5})),
                             f.argument(tensor(sizes)), f.argument("i32"),
                             f.argument("index")));
  };
  add({dynamic, dynamic},
      "tensor.pad {1} low[{4}, 1] high[2, {4}] {{ ^bb0(%a: index, %b: index): "
      "tensor.yield {3} : i32 } : {1:t} to {0}");
  add({3, 15},
      "tensor.concat dim(1) {1}, {1}, {1} : ({1:t}, {1:t}, {1:t}) -> {0}");
  add({dynamic, dynamic}, "tensor.insert_slice {1} into {2}[{4}, 1] [3, 5] [2, "
                          "1] : {1:t} into {0}");
  Function f(set);
  readInLinalgBody(
      f, f.op(tensor({2, 4}),
              "linalg.pack {1} padding_value({2} : i32) inner_dims_pos = [0] "
              "inner_tiles = [4] into {3} : {1:t} -> {0}",
              f.argument(tensor({5})), f.argument("i32"),
              f.argument(tensor({2, 4}))));
}

static void addOtherViews(Instances &set, const Sizes &sizes) {
  size_t rank = sizes.size();
  Sizes unknown(rank, dynamic);
  Function f(set);
  Text source = f.argument(tensor(sizes));
  std::string counters, last;
  for (size_t dim = 0; dim < rank; ++dim) {
    last = formatv("%i{0}", dim);
    counters += (dim ? ", " : "") + last + ": index";
  }
  std::string body = formatv("{{ ^bb0({0}): %x = arith.index_cast {1} : index "
                             "to i32 tensor.yield %x : i32 }",
                             counters, last);
  read(f, {f.op(tensor(unknown),
                "tensor.pad {1} low[{2}] high[{3}] {4} : {1:t} to {0}", source,
                f.indices(rank), f.mixed(sizes), body),
           unknown});
  read(f, {f.op(source.type, "tensor.generate {1} {2} : {0}",
                f.dynamicOnly(sizes), body),
           sizes});
  read(f, {f.op(source.type, "tensor.splat {1}{2} : {0}", f.argument("i32"),
                llvm::is_contained(sizes, dynamic)
                    ? "[" + f.dynamicOnly(sizes) + "]"
                    : ""),
           sizes});
  Text unranked =
      f.op("tensor<*xi32>", "tensor.cast {1} : {1:t} to {0}", source);
  read(f, {f.op(tensor(unknown), "tensor.cast {1} : {1:t} to {0}", unranked),
           unknown});
  for (const char *extent : {"index", "i32"})
    if (rank < 3)
      read(f, {f.op("tensor<?x?xi32>",
                    "tensor.reshape {1}({2}) : ({1:t}, {2:t}) -> {0}", source,
                    f.argument(shaped("tensor", {2}, extent))),
               {dynamic, dynamic}});
  for (size_t dim = 0; dim < rank; ++dim) {
    read(f, {f.op(tensor(unknown),
                  "tensor.concat dim({1}) {2}, {3}, {2} : ({2:t}, {3:t}, "
                  "{2:t}) -> {0}",
                  dim, source, f.argument(tensor(unknown))),
             unknown});
    Sizes wider = sizes;
    wider.insert(wider.begin() + static_cast<int64_t>(dim), dynamic);
    read(f, {f.op(tensor(wider),
                  "linalg.broadcast ins({1} : {1:t}) outs({2} : {0}) "
                  "dimensions = [{3}]",
                  source, empty(f, wider).value, dim),
             wider});
  }
  read(f, {f.op(tensor(sizes), "bufferization.alloc_tensor({1}) : {0}",
                f.dynamicOnly(sizes)),
           sizes});
  for (const Sizes &order : permutations(rank)) {
    View init = empty(f, permuted(sizes, order));
    read(f, {f.op(init.value.type,
                  "linalg.transpose ins({1} : {1:t}) outs({2} : {0}) "
                  "permutation = [{3}]",
                  source, init.value, listed(order)),
             init.sizes});
  }
}

static void addPacks(Instances &set) {
  for (const Sizes &tiled : std::vector<Sizes>{{0}, {1}, {0, 1}, {1, 0}}) {
    for (const Sizes &outer : permutations(2)) {
      for (const Sizes &tiles : everyList(tiled.size(), {4, dynamic})) {
        Function f(set);
        View plain = argument(f, {dynamic, dynamic});
        Sizes sizes = plain.sizes;
        llvm::append_range(sizes, tiles);
        View packed = argument(f, sizes);
        std::string how = formatv("outer_dims_perm = [{0}] inner_dims_pos = "
                                  "[{1}] inner_tiles = [{2}]",
                                  listed(outer), listed(tiled), f.mixed(tiles));
        for (const std::string &padding :
             {std::string(),
              formatv("padding_value({0} : i32)", f.argument("i32")).str()})
          read(f, {f.op(packed.value.type,
                        "linalg.pack {1} {2} {3} into {4} : {1:t} -> {0}",
                        plain.value, padding, how, packed.value),
                   sizes});
        read(f, {f.op(plain.value.type,
                      "linalg.unpack {1} {2} into {3} : {1:t} -> {0}",
                      packed.value, how, plain.value),
                 plain.sizes});
      }
    }
  }
}

static void addLists(Instances &set) {
  Function f(set);
  Text one = f.op("index", "arith.constant 1 : index");
  std::vector<Text> elements;
  std::generate_n(std::back_inserter(elements), 6,
                  [&] { return f.argument("i32"); });
  for (const Sizes &sizes : std::vector<Sizes>{{6}, {2, 3}, {3, 2}}) {
    Text list =
        f.op(tensor(sizes), "tensor.from_elements {1} : {0}", listed(elements));
    read(f, {list, sizes});
    f.keep(f.op("i32", "tensor.extract {1}[{2}] : {1:t}", list,
                listed(std::vector(sizes.size(), one))));
  }
  f.keep(f.op("i32", "tensor.extract {1}[{2}] : {1:t}",
              f.op("tensor<2xi32>", "arith.constant dense<[7, 8]> : {0}"),
              one));
}

/// Reads and writes `sizes` elements along `dims` of `view`.
static void addTransfer(Function &f, const View &view, const Sizes &dims,
                        const Sizes &sizes, bool isSafe, bool startsAtZero) {
  std::vector<std::string> names, results;
  for (size_t dim = 0; dim < view.sizes.size(); ++dim)
    names.push_back(formatv("d{0}", dim));
  Sizes maskSizes;
  for (int64_t dim : dims)
    results.push_back(names[dim]);
  for (int64_t dim : llvm::seq(llvm::size(view.sizes)))
    if (auto found = llvm::find(dims, dim); found != dims.end())
      maskSizes.push_back(sizes[found - dims.begin()]);
  std::string at = f.indices(view.sizes.size());
  if (startsAtZero)
    at = listed(std::vector(view.sizes.size(),
                            f.op("index", "arith.constant 0 : index")));
  std::string mask =
      isSafe || dims.empty()
          ? ""
          : ", " + f.argument(shaped("vector", maskSizes, "i1")).name;
  std::string how = formatv("{0}[{1}]", view.value, at);
  std::string attributes = formatv(
      "{0} {{in_bounds = [{1}], permutation_map = affine_map<({2}) -> ({3})>}",
      mask,
      listed(std::vector<std::string>(dims.size(), isSafe ? "true" : "false")),
      listed(names), listed(results));
  std::string vector = sizes.empty() ? "vector<i32>" : shaped("vector", sizes);
  f.keep(f.op(vector, "vector.transfer_read {1}, {2}{3} : {4:t}, {0}", how,
              f.argument("i32"), attributes, view.value));
  f.keep(f.op(view.value.type, "vector.transfer_write {1}, {2}{3} : {1:t}, {0}",
              f.argument(vector), how, attributes));
}

static void addTransfers(Instances &set, bool expands) {
  for (const Grouping &grouping : groupings(3, {1, 2, dynamic})) {
    const Sizes &whole = expands ? grouping.fine : grouping.coarse;
    auto last = static_cast<int64_t>(whole.size()) - 1;
    std::vector<Sizes> maps = {whole.empty() ? Sizes() : Sizes{last}};
    if (last > 0)
      maps.insert(maps.end(), {{last - 1, last}, {last, last - 1}});
    for (const Sizes &dims : maps) {
      Sizes sizes = permuted(whole, dims);
      for (int64_t &size : sizes)
        size = size == dynamic ? 2 : std::min<int64_t>(size, 4);
      for (const Sizes &flags : std::vector<Sizes>{{1, 0}, {0, 0}, {0, 1}}) {
        Function f(set);
        addTransfer(f, grouping.either(f, expands), dims, sizes, flags[0],
                    flags[1]);
      }
    }
  }
  Function f(set);
  addTransfer(f, Grouping({3, 4}, 0).either(f, /*expands=*/true), {0, 1},
              {2, 2}, /*isSafe=*/true, /*startsAtZero=*/true);
}

void refold::proofs::addTensorInstances(std::vector<Instances> &all) {
  addReshapes(all);
  addPairs(all);
  addSlices(all);
  addLinalgBodies(all);
  for (bool expands : {true, false})
    addTransfers(all.emplace_back(Instances{
                     "transfers on the last dims of each grouping up to rank "
                     "3, sizes 1, 2 or dynamic, in bounds or masked",
                     "refold_fold_tensors"}),
                 expands);
  Instances &views = all.emplace_back(Instances{
      "ranks 1 to 3, each size 3 or dynamic, each axis and permutation",
      "refold_fold_tensors"});
  for (size_t rank = 1; rank <= 3; ++rank)
    for (const Sizes &sizes : everyList(rank, {3, dynamic}))
      addOtherViews(views, sizes);
  addPacks(all.emplace_back(
      Instances{"each tiling of a dynamic rank 2, tiles 4 or dynamic",
                "refold_fold_tensors"}));
  addLists(all.emplace_back(
      Instances{"lists of up to 6 elements", "refold_fold_tensors"}));
}
