#include "Loading/Source.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace refold;

static constexpr uint64_t sizeLimit = 16 << 20;

FailureOr<SourceFile> SourceFile::readStandardInput(Location from) {
  SourceFile file{"<stdin>", "", /*isOnDisk=*/false, /*isPiped=*/true};
  std::vector<char> chunk(1 << 16);
  while (file.text.size() <= sizeLimit) {
    llvm::Expected<size_t> size =
        llvm::sys::fs::readNativeFile(llvm::sys::fs::getStdinHandle(), chunk);
    if (!size)
      return emitError(from) << "cannot read standard input: "
                             << llvm::toString(size.takeError());
    if (*size == 0)
      return file;
    file.text.append(chunk.data(), *size);
  }
  return emitError(from) << "standard input holds more than 16 MiB";
}

FailureOr<SourceFile> SourceFile::read(StringRef path, Location from) {
  llvm::sys::fs::file_status status;
  if (std::error_code error = llvm::sys::fs::status(path, status))
    return emitError(from) << "cannot read '" << path
                           << "': " << error.message();
  if (!llvm::sys::fs::is_regular_file(status) || status.getSize() > sizeLimit)
    return emitError(from) << "'" << path << "' is no file of at most 16 MiB";
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return emitError(from) << "cannot read '" << path
                           << "': " << buffer.getError().message();
  return SourceFile{path.str(), (*buffer)->getBuffer().str()};
}

const Source::Line &Source::line(unsigned number) const {
  return lines[std::clamp<size_t>(number, 1, lines.size()) - 1];
}

std::string Source::commentAbove(unsigned number) const {
  unsigned first = number;
  while (first > 1 && StringRef(line(first - 1).text).starts_with("///"))
    --first;
  SmallVector<StringRef> paragraph;
  for (; first < number && line(first).text != "///"; ++first)
    paragraph.push_back(StringRef(line(first).text).drop_front(3).trim());
  return llvm::join(paragraph, " ");
}

uint64_t Source::fingerprint() const {
  std::string all;
  for (const Line &line : lines)
    (all += line.text) += '\n';
  return llvm::xxh3_64bits(all);
}

StringRef Source::codeAt(unsigned number, unsigned column) const {
  StringRef rest = text;
  while (number-- > 1)
    rest = rest.split('\n').second;
  return rest.split('\n').first.substr(column - 1);
}

InFlightDiagnostic Source::emitError(unsigned number, unsigned column) const {
  const Line &at = line(number);
  // A literal in front of the column has another length in `text`.
  bool isExact = column != 0 && !at.isEdited &&
                 !StringRef(at.text).take_front(column).contains('"');
  InFlightDiagnostic error = mlir::emitError(
      isExact ? FileLineColLoc::get(at.location.getFilename(),
                                    at.location.getLine(), column)
              : at.location);
  if (!at.declaration.empty())
    error << (at.isInRule ? "rule '" : "helper '") << at.declaration << "': ";
  return error;
}

/// Takes the string that `code` starts with, and gives its content.
static std::optional<std::string> consumeString(StringRef &code) {
  if (!code.starts_with("\""))
    return std::nullopt;
  std::string content;
  for (size_t i = 1; i < code.size(); ++i) {
    if (code[i] == '"') {
      code = code.drop_front(i + 1);
      return content;
    }
    // Other escapes mean the same to MLIR's parser, which reads this next.
    StringRef pair = code.substr(i, 2);
    content += code[pair == "\\\"" || pair == "\\\\" ? ++i : i];
  }
  return std::nullopt;
}

LogicalResult Source::appendCode(StringRef code) {
  while (!code.empty() && !code.starts_with("//")) {
    if (code.starts_with("[{"))
      return emitError(lines.size())
             << "an inline C++ body never runs; use refold's natives, or "
                "register your own";
    StringRef start = code;
    std::optional<std::string> string = consumeString(code);
    if (!string)
      code = code.drop_front().drop_until(
          [](char c) { return c == '"' || c == '/' || c == '['; });
    StringRef before = string ? StringRef(text).rtrim() : "";
    before = before.consume_back("<") ? before.rtrim() : "";
    bool isType = before.ends_with("type");
    if (!isType && !before.ends_with("attr")) {
      text += start.drop_back(code.size());
      continue;
    }
    literals.push_back(*string);
    std::string number = std::to_string(literals.size());
    text += isType ? "\"tuple<i" + number + ">\"" : "\"" + number + " : i61\"";
  }
  text += '\n';
  return success();
}

/// Notes in `line` the rule or helper that it starts, if any.
static void noteDeclaration(Source::Line &line, StringRef code) {
  bool startsRule = StringRef(line.text).starts_with("Pattern");
  if (!startsRule && !code.starts_with("Constraint ") &&
      !code.starts_with("Rewrite "))
    return;
  StringRef name = StringRef(line.text).split(' ').second.ltrim().take_while(
      [](char c) { return llvm::isAlnum(c) || c == '_'; });
  line.declaration = name == "with" ? "" : name;
  line.isInRule = startsRule;
}

static std::optional<SourceFile> findBeside(const SourceFile &file,
                                            StringRef name, Location from) {
  SmallString<256> path(name);
  if (!llvm::sys::path::is_absolute(name)) {
    path = llvm::sys::path::parent_path(file.path);
    llvm::sys::path::append(path, name);
  }
  if (!(file.isOnDisk || file.isPiped) || !llvm::sys::fs::exists(path))
    return std::nullopt;
  return SourceFile::read(path, from);
}

LogicalResult Source::append(const SourceFile &file, IncludeFinder findInclude,
                             Line current) {
  // By content, so that two paths to one file, or a copy of it, count once.
  if (!included.insert(file.text).second)
    return success();
  if (file.isOnDisk)
    files.push_back(file.path);
  StringRef content = file.text;
  content.consume_front("\xEF\xBB\xBF");

  auto path = StringAttr::get(location.getContext(), file.path);
  current.declaration.clear();
  current.isInclude = false;
  unsigned number = 0;
  for (StringRef code : llvm::split(content, '\n')) {
    unsigned column = code.size() - code.ltrim().size() + 1;
    current.location = FileLineColLoc::get(path, ++number, column);
    current.text = code.trim();
    noteDeclaration(current, code);
    lines.push_back(current);

    StringRef rest = current.text;
    std::optional<std::string> name;
    if (rest.consume_front("#include")) {
      rest = rest.ltrim();
      name = consumeString(rest);
    }
    if (!name || !isSourcePath(*name)) {
      includesTableGen |= name.has_value();
      if (failed(appendCode(code.rtrim())))
        return failure();
      continue;
    }
    if (failed(appendCode(rest)))
      return failure();
    lines.back().isInclude = true;
    Line inner = current;
    inner.isPrelude |= *name == preludeName;
    std::optional<SourceFile> include =
        findBeside(file, *name, current.location);
    if (!include && !inner.library) {
      inner.library = libraryIncludes.size();
      libraryIncludes.push_back(*name);
    }
    if (!include)
      include = findInclude(*name);
    if (!include)
      return mlir::emitError(current.location)
             << "cannot find the include '" << *name << "'";
    if (failed(append(*include, findInclude, inner)))
      return failure();
  }
  return success();
}

FailureOr<Source> Source::flatten(const SourceFile &file,
                                  IncludeFinder findInclude,
                                  MLIRContext *context) {
  Source source;
  source.location = FileLineColLoc::get(context, file.path, 1, 1);
  if (failed(source.append(file, findInclude, Line{})))
    return failure();
  return source;
}
