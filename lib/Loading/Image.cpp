#include "Loading/Image.h"

#include "Loading/Checks.h"
#include "Natives/Table.h"
#include "Support/Show.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/LEB128.h"

using namespace mlir;
using namespace refold;

/// Hands each field of a step to `visit`, to be written or read.
template <typename StepType, typename Visitor>
static void visitFields(StepType &step, Visitor &visit) {
  auto each = [&](auto &...fields) { (visit(fields), ...); };
  each(step.code, step.kind, step.isNegated, step.native, step.variant,
       step.inputs, step.needs, step.place.quote, step.place.file,
       step.place.line, step.place.column);
  if (step.code == Step::Code::Binder)
    each(step.outdated, step.scope, step.ownEffects);
  if (step.native)
    return;
  auto &group = step.group;
  auto &creation = step.creation;
  each(step.name, step.keys, step.subject, group.index, group.count,
       group.ranges, group.rangesBefore, group.isRange, group.bySegments,
       creation.operandCount, creation.hasComputedName, creation.hasParts,
       creation.hasOperandSegments, creation.hasResultSegments,
       creation.infersTypes, creation.isPure, creation.isStatement);
}

template <typename T>
using IfNumber = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>;

namespace {
/// Parsing is slow, so the most common attributes go without.
enum class AttributeForm : uint8_t { String, Array, Text };
enum class TermForm : uint8_t { Index, Boolean, Item };

struct Writer {
  template <typename T, typename = IfNumber<T>>
  void operator()(T number) {
    llvm::encodeSLEB128(static_cast<int64_t>(number), os);
  }
  template <typename T>
  void operator()(ArrayRef<T> items) {
    (*this)(items.size());
    for (const T &item : items)
      (*this)(item);
  }
  template <typename T>
  void operator()(const SmallVectorImpl<T> &items) {
    (*this)(ArrayRef(items));
  }
  void operator()(const StepSet &set) {
    (*this)(set.words);
    (*this)(set.firstWord);
  }

  /// A text stands once, behind the number that later uses give alone.
  void operator()(StringRef text) {
    auto [entry, isNew] = texts.try_emplace(text, texts.size());
    (*this)(entry->second);
    if (isNew) {
      (*this)(text.size());
      os << text;
    }
  }
  void operator()(const Native *native) {
    (*this)(native ? natives.numberOf(*native) + 1 : 0);
  }
  void operator()(std::optional<OperationName> name) {
    (*this)(name ? name->getStringRef() : "");
  }

  void operator()(Attribute attribute) {
    if (auto text = dyn_cast<StringAttr>(attribute);
        text && isa<NoneType>(text.getType())) {
      (*this)(AttributeForm::String);
      (*this)(text.getValue());
    } else if (auto array = dyn_cast<ArrayAttr>(attribute)) {
      (*this)(AttributeForm::Array);
      (*this)(array.getValue());
    } else {
      (*this)(AttributeForm::Text);
      (*this)(StringRef(show(attribute)));
    }
  }
  void operator()(Type type) { (*this)(Attribute(TypeAttr::get(type))); }
  void operator()(Term term) {
    if (term.isLiteral()) {
      (*this)(term.isBooleanLiteral() ? TermForm::Boolean : TermForm::Index);
      (*this)(*term.getConstant());
    } else {
      (*this)(TermForm::Item);
      (*this)(term.getItem());
    }
  }
  void constant(Kind kind, Slot content) {
    (*this)(kind);
    if (kind == Kind::Attr)
      (*this)(content.attribute());
    else if (kind == Kind::Type)
      (*this)(content.types());
    else
      (*this)(content.terms());
  }

  raw_ostream &os;
  const NativeTable &natives;
  llvm::StringMap<size_t> texts = {};
};

struct Reader {
  template <typename T>
  T read() {
    T item = {};
    (*this)(item);
    return item;
  }

  /// A list that lasts as long as the program.
  template <typename T>
  ArrayRef<T> readList() {
    auto size = read<size_t>();
    T *items = size ? program.storage.Allocate<T>(size) : nullptr;
    for (size_t i = 0; i < size; ++i)
      new (items + i) T(read<T>());
    return {items, size};
  }

  template <typename T, typename = IfNumber<T>>
  void operator()(T &number) {
    number = static_cast<T>(llvm::decodeSLEB128AndInc(next, end));
  }
  template <typename T>
  void operator()(SmallVectorImpl<T> &items) {
    items.resize(read<size_t>());
    for (T &item : items)
      (*this)(item);
  }
  void operator()(StepSet &set) {
    set.words = readList<uint64_t>();
    (*this)(set.firstWord);
  }

  void operator()(StringRef &text) {
    auto number = read<size_t>();
    if (number == texts.size()) {
      auto size = read<size_t>();
      texts.push_back(llvm::toStringRef(ArrayRef(next, size)));
      next += size;
    }
    text = texts[number];
  }
  void operator()(std::string &text) { text = read<StringRef>(); }
  void operator()(const Native *&native) {
    auto number = read<size_t>();
    native = number ? &natives.ownAt(number - 1) : nullptr;
  }
  void operator()(std::optional<OperationName> &name) {
    auto spelling = read<StringRef>();
    if (spelling.empty())
      return;
    name = resolveOp(spelling, rule.location.getContext(),
                     [&] { return rule.emitError(rule.location); });
    hasFailed |= !name;
  }

  void operator()(Attribute &attribute) {
    MLIRContext *context = rule.location.getContext();
    switch (read<AttributeForm>()) {
    case AttributeForm::String:
      attribute = StringAttr::get(context, read<StringRef>());
      return;
    case AttributeForm::Array:
      attribute = ArrayAttr::get(context, read<SmallVector<Attribute>>());
      return;
    case AttributeForm::Text:
      attribute = parseAttribute(read<StringRef>(), context);
      hasFailed |= !attribute;
      // The parser has said why. This stands in for a type too.
      attribute = attribute ? attribute : TypeAttr::get(NoneType::get(context));
    }
  }
  void operator()(StringAttr &key) {
    key = cast<StringAttr>(read<Attribute>());
  }
  void operator()(Type &type) {
    type = cast<TypeAttr>(read<Attribute>()).getValue();
  }
  void operator()(Term &term) {
    auto form = read<TermForm>();
    if (form == TermForm::Item)
      term = Term::item(read<Attribute>());
    else if (form == TermForm::Boolean)
      term = Term::boolean(read<bool>());
    else
      term = Term::index(read<int64_t>());
  }
  Slot constant() {
    auto kind = read<Kind>();
    if (kind == Kind::Type)
      return readList<Type>();
    if (kind == Kind::Attr)
      return read<Attribute>();
    return readList<Term>();
  }

  const uint8_t *next, *end;
  Program &program;
  const Rule &rule;
  const NativeTable &natives;
  SmallVector<StringRef, 128> texts = {};
  bool hasFailed = false;
};
} // namespace

std::string refold::writeImage(const Program &program,
                               const NativeTable &natives) {
  std::string image;
  llvm::raw_string_ostream os(image);
  Writer write{os, natives};
  write(program.handlesMask);
  write(program.always);
  write(program.constants.size());
  for (auto [kind, content] :
       llvm::zip_equal(program.constantKinds, program.constants))
    write.constant(kind, content);
  write(program.steps.size());
  for (const Step &step : program.steps)
    visitFields(step, write);
  return image;
}

std::unique_ptr<Program> refold::readImage(StringRef image, const Rule &rule,
                                           const NativeTable &natives) {
  auto program = std::make_unique<Program>();
  Reader read{image.bytes_begin(), image.bytes_end(), *program, rule, natives};
  read(program->handlesMask);
  read(program->always);
  program->constants.resize(read.read<size_t>());
  for (Slot &content : program->constants)
    content = read.constant();
  program->steps.resize(read.read<size_t>());
  for (Step &step : program->steps)
    visitFields(step, read);
  program->findPlainCalls();
  return read.hasFailed ? nullptr : std::move(program);
}
