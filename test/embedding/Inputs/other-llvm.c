// Preloaded, this makes the host look like one of another major version.

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's name.
void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
  *major = 21;
  *minor = *patch = 0;
}
