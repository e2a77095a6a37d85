// faro as the compile layer of an LLJIT.
#include <faro/orc.h>

#include <llvm/AsmParser/Parser.h>
#include <llvm/ExecutionEngine/Orc/ObjectTransformLayer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

#include <cassert>
#include <stdexcept>

using namespace llvm;
using namespace llvm::orc;

static ExitOnError check;

// Counts the objects that faro has made, by the comment in them.
struct Host {
  int byFaro = 0;
  std::string reported;
  std::unique_ptr<LLJIT> jit;

  explicit Host(faro::Fallback fallback)
      : jit(check(LLJITBuilder().setCompileFunctionCreator(faro::compiler(fallback)).create())) {
    jit->getExecutionSession().setErrorReporter([this](Error error) { reported += toString(std::move(error)); });
    jit->getObjTransformLayer().setTransform([this](std::unique_ptr<MemoryBuffer> object) {
      byFaro += object->getBuffer().contains(std::string("faro ") + faro_version());
      return faro::Compiler::Object(std::move(object));
    });
  }

  void add(const char *text) {
    auto context = std::make_unique<LLVMContext>();
    SMDiagnostic fault;
    auto module = parseAssemblyString(text, fault, *context);
    assert(module);
    check(jit->addIRModule(ThreadSafeModule(std::move(module), std::move(context))));
  }

  int call(const char *name) { return check(jit->lookup(name)).toPtr<int()>()(); }
};

extern "C" void fail() { throw std::runtime_error("from the host"); }

static const char PROGRAM[] = R"(
  @number = global i32 0
  @text = private constant [3 x i8] c"40\00"
  @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]
  declare i32 @atoi(ptr)
  define internal void @start() {
    %number = call i32 @atoi(ptr @text)
    store i32 %number, ptr @number
    ret void
  })";
static const char USER[] = R"(
  @number = external global i32
  declare void @fail()
  define i32 @answer() {
    %number = load i32, ptr @number
    %answer = add i32 %number, 2
    ret i32 %answer
  }
  define i32 @throws() {
    call void @fail()
    ret i32 0
  })";
static const char UNSUPPORTED[] = R"(define i32 @collected() gc "statepoint-example" { ret i32 7 })";

int main() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();

  Host strict(faro::Fallback::Error);
  strict.add(PROGRAM);
  strict.add(USER);
  check(strict.jit->initialize(strict.jit->getMainJITDylib()));
  assert(strict.call("answer") == 42 && strict.byFaro >= 2);
  try {
    strict.call("throws");
    return 1;
  } catch (const std::runtime_error &) {
  }
  strict.add(UNSUPPORTED);
  assert(errorToBool(strict.jit->lookup("collected").takeError()));
  assert(StringRef(strict.reported).contains("`gc`"));

  Host lenient(faro::Fallback::LLVM);
  lenient.add(UNSUPPORTED);
  assert(lenient.call("collected") == 7 && lenient.byFaro == 0);
}
