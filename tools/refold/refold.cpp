// The command line of the `refold` tool.

#include "Commands.h"

#include "Loading/Library.h"
#include "refold/Registration.h"

#include "mlir/Dialect/IRDL/IRDLLoading.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace refold;
namespace cl = llvm::cl;

namespace {
struct Options {
  cl::OptionCategory own{"refold options"};
  cl::SubCommand compile{"compile",
                         "Check a .pdll file and write its bytecode"};
  cl::SubCommand list{"list", "Print each rule's name and equation"};
  cl::SubCommand natives{"natives", "Print the reference of the natives"};
  cl::SubCommand explain{"explain", "Say why rules do not rewrite an op"};
  cl::SubCommand verify{"verify",
                        "Prove each rewrite, or give a counterexample"};
  cl::SubCommand evaluate{
      "evaluate", "Print what @main prints by the meanings that proofs use"};
  cl::SubCommandGroup readers{&compile, &explain, &verify, &evaluate};
  cl::SubCommandGroup rewriters{&explain, &verify};
  cl::SubCommandGroup selectors{&list, &explain, &verify};

  cl::opt<std::string> input{cl::Positional, cl::desc("<file>"),
                             cl::sub(readers), cl::cat(own)};
  cl::list<std::string> plugins{
      "load-dialect-plugin",
      cl::desc("Load dialects and natives from a plugin"),
      cl::sub(cl::SubCommand::getAll()), cl::cat(own)};
  cl::list<std::string> rules{
      "rules", cl::desc("Families, files, rule names or paths"),
      cl::CommaSeparated, cl::sub(selectors), cl::cat(own)};
  cl::list<std::string> exclude{
      "exclude", cl::desc("Families, files, rule names or paths to leave out"),
      cl::CommaSeparated, cl::sub(selectors), cl::cat(own)};
  cl::opt<std::string> sequence{
      "sequence", cl::desc("The named sequence to run, in place of --rules"),
      cl::init("refold_optimize"), cl::sub(rewriters), cl::cat(own)};
  cl::list<std::string> settings{
      "settings", cl::desc("Settings for rules, as name=value"),
      cl::CommaSeparated, cl::sub(rewriters), cl::cat(own)};
  cl::opt<bool> allowUnregistered{
      "allow-unregistered-dialect", cl::desc("Accept ops of unknown dialects"),
      cl::sub(cl::SubCommand::getAll()), cl::cat(own)};
  cl::list<std::string> irdlFiles{
      "irdl-file", cl::desc("Load the dialects of an IRDL file"),
      cl::sub(cl::SubCommand::getAll()), cl::cat(own)};
  cl::opt<std::string> output{
      "o", cl::desc("The .mlirbc file to write; without it, only check"),
      cl::sub(compile), cl::cat(own)};
  cl::list<std::string> includeFolders{"I", cl::desc("A folder of includes"),
                                       cl::Prefix, cl::sub(compile),
                                       cl::cat(own)};
  cl::opt<std::string> arrayName{
      "c-array", cl::desc("Write a C header with an array of this name"),
      cl::sub(compile), cl::cat(own)};
  cl::opt<std::string> depfile{"depfile",
                               cl::desc("Write the includes as a Make rule"),
                               cl::sub(compile), cl::cat(own)};
  cl::opt<std::string> editorFolder{
      "editor",
      cl::desc("Fill this folder with what mlir-pdll-lsp-server needs to open "
               "the file"),
      cl::sub(compile), cl::cat(own)};
  cl::opt<bool> all{
      "all",
      cl::desc(
          "Prove the rules on variants of the file, or of their own tests"),
      cl::sub(verify), cl::cat(own)};
  cl::opt<bool> printInstances{
      "print-instances",
      cl::desc("With --all, print the variants and prove nothing"),
      cl::sub(verify), cl::cat(own)};
  cl::opt<unsigned> seed{"seed", cl::desc("With --all, which variants to make"),
                         cl::sub(verify), cl::cat(own)};
  cl::opt<bool> allowBounded{
      "allow-bounded", cl::desc("Accept a proof that holds only up to a bound"),
      cl::sub(verify), cl::cat(own)};
  cl::opt<unsigned> timeout{"timeout",
                            cl::desc("Seconds that one firing may take"),
                            cl::init(20), cl::sub(verify), cl::cat(own)};
  cl::opt<std::string> reproducer{
      "reproducer",
      cl::desc("Write a program for mlir-runner that shows the first "
               "counterexample"),
      cl::sub(verify), cl::cat(own)};
  cl::opt<bool> markdown{"markdown", cl::desc("Print the catalogue page"),
                         cl::sub(list), cl::cat(own)};

  /// `verify` keeps exit code 1 for a rule that is refuted.
  int usageError() const { return verify ? 2 : 1; }
};
} // namespace

static int run(Options &options, MLIRContext &context) {
  Location commandLine = FileLineColLoc::get(&context, "<command line>", 1, 1);
  FailureOr<DictionaryAttr> settings =
      parseSettings(options.settings, commandLine);
  if (failed(settings))
    return options.usageError();
  if (options.sequence.getNumOccurrences() && !options.rules.empty()) {
    emitError(commandLine) << "give either --rules or --sequence";
    return options.usageError();
  }
  Request request{options.input,    rejoinPaths(options.rules),
                  options.sequence, rejoinPaths(options.exclude),
                  *settings,        commandLine};
  for (const std::string &path : options.irdlFiles) {
    Request dialects = request;
    dialects.input = path;
    OwningOpRef<ModuleOp> module = dialects.parseInput();
    if (!module || failed(irdl::loadDialects(*module)))
      return options.usageError();
  }
  if (options.list)
    return listCommand(request, options.markdown);
  if (options.natives)
    return nativesCommand(request);
  if (request.input.empty() && !options.all) {
    emitError(commandLine)
        << "expected a subcommand and its file, or `verify --all`; see --help";
    return options.usageError();
  }
  if (options.compile)
    return compileCommand(request, {options.output, options.includeFolders,
                                    options.depfile, options.arrayName,
                                    options.editorFolder});
  if (options.explain)
    return explainCommand(request);
#ifdef REFOLD_PROOFS
  ProofOptions proof{options.timeout, options.reproducer,
                     options.printInstances, options.allowBounded,
                     options.seed};
  if (options.evaluate)
    return evaluateCommand(request);
  return options.all ? verifyAllCommand(request, proof)
                     : verifyCommand(request, proof);
#else
  emitError(commandLine) << "this refold was built without REFOLD_PROOFS";
  return 2;
#endif
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.own);
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "refold " REFOLD_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(argc, argv, "rewrite rules for MLIR\n",
                                   &llvm::errs()))
    return options.usageError();

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerTransformOps(registry);
  for (const std::string &path : options.plugins)
    llvm::ExitOnError("refold: error: ",
                      options.usageError())(DialectPlugin::load(path))
        .registerDialectRegistryCallbacks(registry);
  MLIRContext context(registry);
  context.allowUnregisteredDialects(options.allowUnregistered);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  return run(options, context);
}
