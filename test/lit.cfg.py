# lit defines `config`.
# flake8: noqa: F821
import os
import shlex

import lit.formats

config.name = "refold"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = f"{config.source_root}/test"
config.test_exec_root = f"{config.build_root}/test"

config.environment.update(
    PATH=os.pathsep.join([f"{config.build_root}/bin", config.llvm_tools,
                          os.environ["PATH"]]),
    PYTHONPATH=f"{config.test_source_root}/harness",
    PYTHONDONTWRITEBYTECODE="1",
    LLVM_LIBRARY_DIR=config.llvm_libraries,
    LLVM_DISABLE_SYMBOLIZATION="1",
    # A report must not pass for an expected error. A test preloads a library of its own.
    ASAN_OPTIONS="abort_on_error=1:verify_asan_link_order=0",
    UBSAN_OPTIONS="abort_on_error=1")

root, build, python = map(shlex.quote, [config.source_root, config.build_root,
                                        config.python])
plugin = f"{build}/lib/libRefold.so"
config.substitutions += [
    ("%check-rules", f"{python} {root}/test/harness/check_rules.py"),
    ("%check-cases", f"{python} {root}/test/language/Inputs/check_cases.py"),
    ("%check-pairs", f"{python} {root}/test/proofs/Inputs/check_pairs.py"),
    ("%execute", f"{python} {root}/test/harness/execute.py"),
    ("%every-pipeline", f"{python} {root}/test/harness/every_pipeline.py"),
    ("%law", f"{python} {root}/test/random/law.py"),
    ("%fuzz", f"{python} {root}/test/random/fuzz.py"),
    ("%python", python),
    ("%libRefold", plugin),
    ("%libMLIR", shlex.quote(f"{config.llvm_libraries}/libMLIR.so")),
    ("%mlir-opt-with-scripts",
     f"mlir-opt --load-dialect-plugin={plugin} --transform-preload-library="
     f"transform-library-paths={root}/transforms"),
    ("%mlir-opt", f"mlir-opt --load-dialect-plugin={plugin}"),
    ("%every-family", " ".join(
        f"--transform-interpreter=entry-point=refold_{name}" for name in
        ("lower_shapes", "fold_tensors", "fold_vectors", "lower_reductions"))),
    ("%cmake", shlex.quote(config.cmake)),
    ("%compiler-flags", shlex.join([f"-DCMAKE_CXX_COMPILER={config.compiler}",
                                    f"-DCMAKE_CXX_FLAGS={config.flags}"])),
    ("%root", root),
    ("%build", build),
]
