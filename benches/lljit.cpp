// LLVM's LLJIT behind a C interface, for `jit.rs`. That compiles this file when it runs.
#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;
using namespace llvm::orc;

static ExitOnError check;

// One context serves every module, so that making it is not timed.
struct Peer {
  std::unique_ptr<LLJIT> jit;
  ThreadSafeContext context{std::make_unique<LLVMContext>()};
  ResourceTrackerSP module;
};

// Returns the bitcode's size. `out` has room for it.
extern "C" size_t assemble(const char *text, size_t size, char *out, size_t room) {
  LLVMContext context;
  SMDiagnostic fault;
  auto module = parseAssemblyString(std::string(text, size), fault, context);
  if (!module)
    check(createStringError(fault.getMessage()));
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*module, stream);
  return bitcode.copy(out, room);
}

// The level is the code generator's. No pass over the IR runs, as none does in faro.
extern "C" Peer *create(int level) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  JITTargetMachineBuilder machine(Triple("x86_64-unknown-linux-gnu"));
  machine.setCPU("x86-64-v3").setCodeGenOptLevel(*CodeGenOpt::getLevel(level));
  auto peer = new Peer;
  peer->jit = check(LLJITBuilder().setJITTargetMachineBuilder(machine).create());
  return peer;
}

// Returns the address of `@query`.
extern "C" void *add(Peer *peer, const char *bitcode, size_t size) {
  auto module = peer->context.withContextDo([&](LLVMContext *context) {
    return check(parseBitcodeFile(MemoryBufferRef(StringRef(bitcode, size), "query"), *context));
  });
  peer->module = peer->jit->getMainJITDylib().createResourceTracker();
  check(peer->jit->addIRModule(peer->module, ThreadSafeModule(std::move(module), peer->context)));
  return check(peer->jit->lookup("query")).toPtr<void *>();
}

extern "C" void remove_module(Peer *peer) { check(peer->module->remove()); }
